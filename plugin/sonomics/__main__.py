"""`python -m sonomics`, for when the command is not on the path."""

from sonomics.cli import main

if __name__ == "__main__":
    main()
