"""What is done to intensities before they are counted."""
