"""`sonomics-pyradiomics`: PyRadiomics' own command line, with the added classes."""

from sonomics import SonomicsError
from sonomics_pyradiomics import register


def main() -> int:
    try:
        register()
    except SonomicsError as error:
        raise SystemExit(str(error)) from None
    from radiomics.scripts import parse_args

    return int(parse_args())
