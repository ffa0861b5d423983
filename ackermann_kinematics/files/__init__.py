"""Writing users' files without losing anything."""
