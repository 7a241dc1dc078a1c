"""What every package builds on: buffers, text views, UTF-8, threads, signals, files and errors."""
