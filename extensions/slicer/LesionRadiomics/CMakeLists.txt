set(MODULE_SCRIPTS
  LesionRadiomics.py
  LesionRadiomicsLib/__init__.py
  LesionRadiomicsLib/child.py
  LesionRadiomicsLib/install_script.py
  LesionRadiomicsLib/installation.py
  LesionRadiomicsLib/jobs.py
  LesionRadiomicsLib/lesion.py
  LesionRadiomicsLib/logic.py
  LesionRadiomicsLib/nodes.py
  LesionRadiomicsLib/nrrd.py
  LesionRadiomicsLib/outlines.py
  LesionRadiomicsLib/panel/__init__.py
  LesionRadiomicsLib/panel/cohort.py
  LesionRadiomicsLib/panel/collect.py
  LesionRadiomicsLib/panel/header.py
  LesionRadiomicsLib/panel/maps.py
  LesionRadiomicsLib/panel/measure.py
  LesionRadiomicsLib/panel/predict.py
  LesionRadiomicsLib/panel/selection.py
  LesionRadiomicsLib/panel/session.py
  LesionRadiomicsLib/panel/settings_picker.py
  LesionRadiomicsLib/panel/setup.py
  LesionRadiomicsLib/panel/study.py
  LesionRadiomicsLib/panel/summaries.py
  LesionRadiomicsLib/panel/widgets.py
  LesionRadiomicsLib/panel/wording.py
  LesionRadiomicsLib/self_test.py
  LesionRadiomicsLib/state.py
  LesionRadiomicsLib/views.py
  LesionRadiomicsLib/volumes.py
  LesionRadiomicsLib/worker.py
)
set(MODULE_RESOURCES
  Resources/Icons/LesionRadiomics.png
)

slicerMacroBuildScriptedModule(
  NAME LesionRadiomics
  SCRIPTS ${MODULE_SCRIPTS}
  RESOURCES ${MODULE_RESOURCES}
  WITH_GENERIC_TESTS
)

# The extension's own copy of the package, which the panel installs from.
set(copy "${CMAKE_BINARY_DIR}/${Slicer_QTSCRIPTEDMODULES_LIB_DIR}/Resources/Sonomics")
foreach(source pyproject.toml README.md LICENSE plugin/sonomics extensions/pyradiomics/sonomics_pyradiomics)
  get_filename_component(parent "${source}" DIRECTORY)
  file(COPY "${SONOMICS_ROOT}/${source}" DESTINATION "${copy}/${parent}" PATTERN __pycache__ EXCLUDE)
endforeach()
install(
  DIRECTORY "${copy}"
  DESTINATION "${Slicer_INSTALL_QTSCRIPTEDMODULES_LIB_DIR}/Resources"
  COMPONENT RuntimeLibraries
)

if(BUILD_TESTING)
  slicer_add_python_unittest(SCRIPT LesionRadiomics.py)
endif()
