"""From requests to the speed and steering that may be sent."""
