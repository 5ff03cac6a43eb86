"""The lesion of `scans`, as each scanner, archive and drawing tool exports it."""

import base64
import io
import json
import zipfile

import numpy as np
import PIL.Image
import pydicom
import SimpleITK as sitk
from pydicom import Dataset, uid
from roifile import ROI_TYPE, ImagejRoi

from support.scans import GREY, LESION, placed, save_dicom, save_picture, save_volume

CORNERS = [(20, 10), (40, 10), (40, 20), (20, 20)]
SERIES, SPACE = "1.2.3.1", "1.2.3.99"
DEPTHS = (0, 2.5, 5, 7.5, 10)
CT_SPACING, CT_ORIGIN = (0.8, 0.5, 2.5), (-10, 20, 0)
CT_LESION = np.array([0, 0, 1, 0, 0], np.uint8)[:, None, None] * LESION
PATIENT = {"PatientName": "Doe^Jane", "PatientID": "H-4711", "StudyDate": "20190304"}


def item(**tags):
    dataset = Dataset()
    dataset.update(tags)
    return dataset


def save_series(folder, depths=DEPTHS, *, series=SERIES, shear=0, pixels=None, **tags):
    """GREY in HU on every slice, unless `pixels` says otherwise. Names run in no order."""
    folder.mkdir(exist_ok=True)
    for index, depth in enumerate(depths):
        own = {
            **PATIENT,
            **dict.fromkeys(("PatientBirthDate", "PatientSex", "AccessionNumber", "StudyID"), ""),
            "StudyTime": "1200",
            "Modality": "CT",
            "SOPClassUID": uid.CTImageStorage,
            "StudyInstanceUID": "1.2.3",
            "SeriesInstanceUID": series,
            "SeriesNumber": series[-1],
            "FrameOfReferenceUID": SPACE,
            "ImagePositionPatient": [-10, 20 + shear * index, depth],
            "ImageOrientationPatient": [1, 0, 0, 0, 1, 0],
            "PixelSpacing": [0.5, 0.8],
            "SliceThickness": 5,
            "RescaleSlope": 1,
            "RescaleIntercept": -1024 + index * (pixels is None),
        }
        stored = GREY.astype(np.uint16) + 1024 - index if pixels is None else pixels[index]
        save_dicom(folder / f"{(index * 3 + 1) % 7}{series[-1]}", stored, **own | tags)
    return folder


def save_enhanced(path, order=(3, 0, 4, 1, 2)):
    """Stored frame n has slice order[n], whose values are raised by its index less 2."""
    frames = [
        item(
            PlanePositionSequence=[item(ImagePositionPatient=[-10, 20, DEPTHS[index]])],
            PixelValueTransformationSequence=[
                item(RescaleSlope=1, RescaleIntercept=index - 1026, RescaleType="HU")
            ],
        )
        for index in order
    ]
    shared = item(
        PixelMeasuresSequence=[item(PixelSpacing=[0.5, 0.8], SliceThickness=5)],
        PlaneOrientationSequence=[item(ImageOrientationPatient=[1, 0, 0, 0, 1, 0])],
    )
    groups = {
        "PerFrameFunctionalGroupsSequence": frames,
        "SharedFunctionalGroupsSequence": [shared],
    }
    stored = np.stack([GREY.astype(np.uint16) + 1024] * len(order))
    return save_dicom(path, stored, Modality="CT", **PATIENT, **groups)


def in_space(corners=CORNERS, depth=5):
    return [(-10 + (x - 0.5) * 0.8, 20 + (y - 0.5) * 0.5, depth) for x, y in corners]


def save_rtstruct(path, rois, *, series=SERIES, space=SPACE, kind="CLOSED_PLANAR"):
    """`rois` holds each name's rings of points in mm."""
    study = item(RTReferencedSeriesSequence=[item(SeriesInstanceUID=series)])
    dataset = item(
        **PATIENT,
        Modality="RTSTRUCT",
        SOPClassUID=uid.RTStructureSetStorage,
        SOPInstanceUID="1.2.3.50",
        ReferencedFrameOfReferenceSequence=[item(RTReferencedStudySequence=[study])],
        StructureSetROISequence=[
            item(ROINumber=number, ROIName=name, ReferencedFrameOfReferenceUID=space)
            for number, name in enumerate(rois, 1)
        ],
        ROIContourSequence=[
            item(
                ReferencedROINumber=number,
                ContourSequence=[
                    item(
                        ContourGeometricType=kind,
                        NumberOfContourPoints=len(ring),
                        ContourData=[f"{value:.4f}" for value in np.ravel(ring)],
                    )
                    for ring in rings
                ],
            )
            for number, rings in enumerate(rois.values(), 1)
        ],
    )
    dataset.save_as(path, implicit_vr=True, little_endian=True, enforce_file_format=True)
    return path


def save_seg(path, sources, pixels, labels=("nodule",), kind="BINARY"):
    """Written by highdicom. `pixels` has a slice per source and a last axis per label."""
    import highdicom as hd
    from pydicom.sr.codedict import codes

    descriptions = [
        hd.seg.SegmentDescription(number, label, codes.SCT.Tissue, codes.SCT.Nodule, "MANUAL")
        for number, label in enumerate(labels, 1)
    ]
    maker = dict.fromkeys(
        ("manufacturer", "manufacturer_model_name", "software_versions", "device_serial_number"),
        "x",
    )
    hd.seg.Segmentation(
        sources, pixels, kind, descriptions, "1.2.3.60", 60, "1.2.3.61", 1, **maker
    ).save_as(path)
    return path


def slices_of(folder):
    slices = (pydicom.dcmread(path) for path in folder.iterdir())
    return sorted(slices, key=lambda each: each.ImagePositionPatient[2])


def save_segmentation(path, layers, segments):
    """A .seg.nrrd on the CT's grid. Each segment is its name, layer and label value."""
    header = ["NRRD0004", "type: unsigned char", "dimension: 4", "space: left-posterior-superior"]
    header += [f"sizes: {len(layers)} 64 48 5", "kinds: list domain domain domain", "encoding: raw"]
    header += ["space directions: none (0.8,0,0) (0,0.5,0) (0,0,2.5)", "space origin: (-10,20,0)"]
    for number, segment in enumerate(segments):
        fields = zip(("ID", "Name", "Layer", "LabelValue"), (number, *segment), strict=True)
        header += [f"Segment{number}_{key}:={value}" for key, value in fields]
    path.write_bytes("\n".join(header).encode() + b"\n\n" + np.stack(layers, -1).tobytes())
    return path


def save_json(path, content):
    path.write_text(json.dumps(content, indent=1), encoding="utf-8")
    return path


def save_curve(path, points, **fields):
    curve = {"type": "ClosedCurve", "controlPoints": [{"position": each} for each in points]}
    return save_json(path, {"markups": [curve | fields]})


def along_the_edge():
    """So many control points that the spline hugs the lesion's edge."""
    ring = np.array([*CORNERS, CORNERS[0]])
    return np.vstack([np.linspace(*ring[n : n + 2], 20, endpoint=False) for n in range(4)]).tolist()


def save_labelme(path, *shapes):
    shapes = [{"label": "nodule", "group_id": None} | shape for shape in shapes]
    return save_json(path, {"shapes": shapes, "imageHeight": 48, "imageWidth": 64})


def painted():
    stream = io.BytesIO()
    PIL.Image.new("L", (20, 10), 1).save(stream, "PNG")
    mask = base64.b64encode(stream.getvalue()).decode()
    return {"shape_type": "mask", "points": [(20, 10), (39, 19)], "mask": mask}


def save_coco(path, segmentation, names=("other.png", "images\\a.png")):
    images = [
        {"id": n, "file_name": name, "height": 48, "width": 64} for n, name in enumerate(names)
    ]
    annotations = [{"image_id": 1, "category_id": 3, "segmentation": segmentation}]
    categories = [{"id": 3, "name": "nodule"}]
    return save_json(path, {"images": images, "annotations": annotations, "categories": categories})


def roi(corners=CORNERS, name="nodule", **fields):
    drawn = ImagejRoi.frompoints(np.array(corners), name=name)
    drawn.roitype = ROI_TYPE.POLYGON
    for key, value in fields.items():
        setattr(drawn, key, value)
    return drawn.tobytes()


def save_bytes(path, content):
    path.write_bytes(content)
    return path


def save_roi_set(path, *rois):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, content in enumerate(rois):
            archive.writestr(f"{number}.roi", content)
            archive.writestr(f"__MACOSX/._{number}.roi", b"resource fork")
    return path


def _ddti(path):
    svg = json.dumps([{"points": [{"x": x, "y": y} for x, y in CORNERS]}])
    return save_bytes(path, f"<case><mark><image>1</image><svg>{svg}</svg></mark></case>".encode())


def _seg(path, kind):
    pixels = CT_LESION * 0.6 + 0.3 if kind == "FRACTIONAL" else CT_LESION
    return save_seg(path, slices_of(path.parent / "ct"), pixels, kind=kind)


def _volume(suffix):
    mask = placed(CT_LESION, CT_SPACING, CT_ORIGIN)
    return lambda path: save_volume(path.with_suffix(suffix), mask)


# Down the columns: 20 blank ones and 10 pixels, then 10 on and 38 off in turn.
_RUNS = [970, *[10, 38] * 19, 10, 1180]
ON_PICTURE = {
    "DDTI": _ddti,
    "LabelMe polygon": lambda path: save_labelme(path, {"points": CORNERS}),
    "LabelMe rectangle": lambda path: save_labelme(
        path, {"points": [(40, 10), (20, 20)], "shape_type": "rectangle"}
    ),
    "LabelMe mask": lambda path: save_labelme(path, painted()),
    "COCO polygon": lambda path: save_coco(path, [np.ravel(CORNERS).tolist()]),
    "COCO runs": lambda path: save_coco(path, {"size": [48, 64], "counts": _RUNS}),
    # As pycocotools encodes them.
    "COCO packed runs": lambda path: save_coco(
        path, {"size": [48, 64], "counts": f"Zn0:V1{'0' * 37}fS1"}
    ),
    "ImageJ polygon": lambda path: save_bytes(path, roi()),
    "ImageJ set": lambda path: save_roi_set(path, roi(roitype=ROI_TYPE.POLYLINE), roi()),
    "Slicer curve on a picture": lambda path: save_curve(
        path, [(x - 0.5, y - 0.5, 0) for x, y in along_the_edge()]
    ),
    "DICOM picture": lambda path: save_dicom(path, LESION * 255),
}
ON_CT = {
    "RTSTRUCT": lambda path: save_rtstruct(path, {"nodule": [in_space()]}),
    "SEG": lambda path: _seg(path, "BINARY"),
    "fractional SEG": lambda path: _seg(path, "FRACTIONAL"),
    "label map SEG": lambda path: _seg(path, "LABELMAP"),
    "DICOM slices": lambda path: save_series(path, series="1.2.3.7", pixels=CT_LESION),
    "Slicer curve": lambda path: save_curve(path, in_space(along_the_edge(), 5.9)),
    "Slicer curve in RAS": lambda path: save_curve(
        path, [(-x, -y, z) for x, y, z in in_space(along_the_edge())], coordinateSystem="RAS"
    ),
    "Slicer segmentation": lambda path: save_segmentation(
        path, [CT_LESION * 0, CT_LESION * 3], [("nodule", 1, 3)]
    ),
    **{suffix: _volume(suffix) for suffix in (".nrrd", ".nhdr", ".nii", ".nii.gz", ".hdr", ".mhd")},
    ".mha": lambda path: (
        sitk.WriteImage(placed(CT_LESION, CT_SPACING, CT_ORIGIN), path.with_suffix(".mha"), True)
        or path.with_suffix(".mha")
    ),
}
FORMATS = ON_PICTURE | ON_CT


def export(name, folder):
    """An image, and the lesion on it in the named format."""
    image = save_series(folder / "ct") if name in ON_CT else save_picture(folder / "a.png", GREY)
    return image, FORMATS[name](folder / "drawn")
