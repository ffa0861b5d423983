"""From intervals of motion to the pose, the twist and their uncertainty."""
