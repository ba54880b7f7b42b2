"""What one sample causes. Nothing here does I/O, and every time is an argument."""
