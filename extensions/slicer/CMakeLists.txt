cmake_minimum_required(VERSION 3.28)
project(Sonomics)

# The Extensions Manager shows these. Whoever publishes the extension gives the address.
set(SONOMICS_HOMEPAGE "" CACHE STRING "The repository's web page")
set(SONOMICS_FILES "" CACHE STRING "The address under which the repository's files are served raw")

set(EXTENSION_HOMEPAGE "${SONOMICS_HOMEPAGE}")
set(EXTENSION_CONTRIBUTORS "The Sonomics project")
set(EXTENSION_DESCRIPTION "Radiomics for ultrasound and CT: measure and map a lesion, score it with a model, and train models on a cohort.")
set(EXTENSION_ICONURL "${SONOMICS_FILES}/extensions/slicer/Sonomics.png")
set(EXTENSION_SCREENSHOTURLS "${SONOMICS_FILES}/docs/images/slicer-predict.png")
set(EXTENSION_DEPENDS "NA")

get_filename_component(SONOMICS_ROOT "${CMAKE_CURRENT_SOURCE_DIR}/../.." ABSOLUTE)
set(EXTENSION_LICENSE_FILE "${SONOMICS_ROOT}/LICENSE")
set(EXTENSION_README_FILE "${SONOMICS_ROOT}/README.md")

find_package(Slicer REQUIRED)
include(${Slicer_USE_FILE})

add_subdirectory(LesionRadiomics)

include(${Slicer_EXTENSION_GENERATE_CONFIG})
include(${Slicer_EXTENSION_CPACK})
