"""The nominal car: poses, and where its wheels are and point."""
