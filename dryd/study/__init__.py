"""What stored runs show, alone and side by side."""
