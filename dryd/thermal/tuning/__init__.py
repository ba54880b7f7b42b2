"""What `dryd autotune` does to a dryer of which nothing is known, and what it makes of that."""
