"""What the launch files share and work out."""
