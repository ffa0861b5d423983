"""From sensor readings to intervals of motion that the sensors agree on."""
