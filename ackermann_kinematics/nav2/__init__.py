"""What Nav2 needs changed to drive a car."""
