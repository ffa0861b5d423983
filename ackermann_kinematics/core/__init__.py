"""The maths, free of ROS: numbers in, numbers out. SI units, radians, x forward and y left."""

from .commander import Commander
from .errors import AckermannError
from .geometry import LEFT, RIGHT, Geometry, Wheels
from .limiter import Limiter
from .odometry import Estimate, Odometry
from .pose import Pose
from .settings import Settings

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
