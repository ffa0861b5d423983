import math
import tracemalloc

from ackermann_kinematics.core import Settings
from ackermann_kinematics.learning.learner import Learner
from support.cars import CAR, SECOND


def test_memory_is_bounded_and_an_hour_of_one_circle_keeps_the_varied_driving():
    learner, sizes = Learner(Settings(CAR), lambda: stamp, False), []
    for step in range(18_000):
        stamp, time = SECOND + step * SECOND // 5, step / 5
        learner.sensors.add_steering(stamp, 0.3 * math.sin(time) if time < 200 else 0.2)
        learner.sensors.add_speed(stamp, 1.0)
        learner.memory.see(stamp, stamp, time, 0, 0, 0, 0, 0, 1)
        if step == 3000:
            tracemalloc.start()
        elif step in (12_000, 17_999):
            sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[1] < 1.1 * sizes[0]
    assert learner.memory.held() < 1100
    assert learner.memory.drive().readings.steering.min() < -0.29
