"""The maths, free of ROS: numbers in, numbers out. SI units, radians, x forward and y left."""

from .command.commander import Commander
from .command.limiter import Limiter
from .config.settings import Settings
from .errors import AckermannError
from .estimation.odometry import Estimate, Odometry
from .vehicle.geometry import LEFT, RIGHT, Geometry, Wheels
from .vehicle.pose import Pose

__all__ = [
    'LEFT',
    'RIGHT',
    'AckermannError',
    'Commander',
    'Estimate',
    'Geometry',
    'Limiter',
    'Odometry',
    'Pose',
    'Settings',
    'Wheels',
]
