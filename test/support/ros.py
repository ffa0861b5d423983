"""Real node processes, and one real node in this process to talk to them."""

import json
import math
import os
import re
import shutil
import signal
import subprocess
import time
import uuid
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import rclpy
from ackermann_msgs.msg import AckermannDriveStamped
from ament_index_python import get_package_prefix
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Twist, TwistStamped
from pytest import approx
from rcl_interfaces.srv import SetParametersAtomically
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState

from .cars import CAR, SECOND

PATIENCE = int(os.environ.get('ACKERMANN_PATIENCE', 60))
RELIABLE = QoSProfile(depth=2000)
BEST_EFFORT = QoSProfile(depth=2000, reliability=ReliabilityPolicy.BEST_EFFORT)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def executable(name):
    return Path(get_package_prefix('ackermann_kinematics'), 'lib/ackermann_kinematics', name)


def stamped(message, seconds):
    stamp = message.header.stamp
    stamp.sec, stamp.nanosec = divmod(round(seconds * SECOND), SECOND)
    return message


def nanoseconds(message):
    return message.header.stamp.sec * SECOND + message.header.stamp.nanosec


def clock(seconds):
    return Clock(clock=stamped(JointState(), seconds).header.stamp)


def drive(speed, steering=0.0, **rates):
    message = AckermannDriveStamped()
    for name, value in {'speed': speed, 'steering_angle': steering, **rates}.items():
        setattr(message.drive, name, float(value))
    return message


def twist(speed, yaw_rate, kind=Twist):
    message = Twist()
    message.linear.x, message.angular.z = float(speed), float(yaw_rate)
    return message if kind is Twist else TwistStamped(twist=message)


def joint_state(seconds, names, positions=(), velocities=()):
    values = {'position': list(map(float, positions)), 'velocity': list(map(float, velocities))}
    return stamped(JointState(name=list(names), **values), seconds)


def pose_of(odometry):
    p, q = odometry.pose.pose.position, odometry.pose.pose.orientation
    return p.x, p.y, math.remainder(2 * math.atan2(q.z, q.w), math.tau)


def state(message):
    return (*message.position[:2], *message.velocity[2:])


def reaches(ros, heard, expected, repeat=None):
    """Wait for a new output with these angles and wheel rates."""
    heard.clear()
    ros.until(lambda: any(state(m) == approx(expected, abs=1e-5) for m in heard[-5:]), repeat)


class Process(subprocess.Popen):
    """A process in a group of its own, with its output in a file."""

    def __init__(self, command, log, **options):
        self._log = log
        with log.open('w') as file:
            super().__init__(
                [str(word) for word in command],
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=subprocess.STDOUT,
                start_new_session=True,
                **options,
            )

    @property
    def output(self):
        return self._log.read_text()

    @property
    def cpu(self):
        """The seconds that all its threads have run."""
        tasks = Path(f'/proc/{self.pid}/task').glob('*/schedstat')
        return sum(int(task.read_text().split()[0]) for task in tasks) / SECOND

    @property
    def megabytes(self):
        return psutil.Process(self.pid).memory_info().rss / 1e6

    def child(self, name):
        """Return the latest process of an executable that this launch has started."""
        found = re.findall(rf'{name}-\d+\]: process started with pid \[(\d+)', self.output)
        return psutil.Process(int(found[-1]))

    def end(self):
        """Stop it and its children, politely at first so that DDS can tidy up."""
        if self.poll() is None:
            # As Ctrl-C does. `ros2 run` does not pass the signal on.
            os.killpg(self.pid, signal.SIGINT)
            with suppress(subprocess.TimeoutExpired):
                self.wait(12)
        with suppress(ProcessLookupError):
            os.killpg(self.pid, signal.SIGKILL)
        self.wait()


class Ros(ExitStack):
    """Everything started here is in one fresh namespace, and is stopped on exit."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self.processes = folder, []
        self.namespace = f'/test_{uuid.uuid4().hex[:8]}'
        context = rclpy.Context()
        context.init()
        self.callback(context.try_shutdown)
        self.node = rclpy.create_node(
            'test', namespace=self.namespace, context=context, start_parameter_services=False
        )
        self.callback(self.node.destroy_node)
        self.executor = SingleThreadedExecutor(context=context)
        self.executor.add_node(self.node)
        self.callback(self.executor.shutdown)
        self._diagnostics = None

    def extra_node(self, name):
        """Return another node in this namespace, which no executor spins."""
        node = rclpy.create_node(
            name,
            namespace=self.namespace,
            context=self.node.context,
            start_parameter_services=False,
        )
        self.callback(node.destroy_node)
        return node

    def run(self, *command, **options):
        options['env'] = os.environ | {'ROS_LOG_DIR': str(self.folder)} | options.get('env', {})
        log = self.folder / f'process{len(self.processes)}.txt'
        self.processes.append(Process(command, log, cwd=self.folder, **options))
        self.callback(self.processes[-1].end)
        return self.processes[-1]

    def arguments(self, values, remaps=()):
        """Return ROS arguments that keep even the global topics inside the namespace."""
        own = [f'/{name}:={name}' for name in ('tf', 'tf_static', 'clock', 'diagnostics')]
        words = ['--ros-args']
        for rule in (*remaps, f'__ns:={self.namespace}', *own):
            words += ['-r', rule]
        for name, value in values.items():
            words += ['-p', f'{name}:={json.dumps(value)}']
        return words

    def start(self, name, car=CAR, remaps=(), file=None, **values):
        words = ['--params-file', file] if file else []
        arguments = self.arguments(({} if file else car) | values, remaps)
        return self.run(executable(f'{name}_node'), arguments[0], *words, *arguments[1:])

    def launch(self, name, env=None, **arguments):
        words = [f'{key}:={value}' for key, value in arguments.items()]
        # Found here, since `env` may put a stand-in for `ros2 bag` first on the PATH.
        command = shutil.which('ros2'), 'launch', 'ackermann_kinematics', f'{name}.launch.py'
        return self.run(*command, *words, env=env or {})

    def listen(self, kind, topic, qos=RELIABLE, raw=False):
        """Return a list that fills with a topic's messages."""
        heard = []
        self.node.create_subscription(kind, topic, lambda m: heard.append(m), qos, raw=raw)
        return heard

    def publisher(self, kind, topic, qos=RELIABLE, wait=True):
        publisher = self.node.create_publisher(kind, topic, qos)
        if wait:
            self.until(publisher.get_subscription_count)
        return publisher

    def commander(self, kind=AckermannDriveStamped):
        """Return a publisher that the command node has heard, so a single command will arrive."""
        topic, dud = (
            ('cmd_vel', twist(math.nan, 0))
            if kind is Twist
            else ('ackermann_cmd', drive(math.nan))
        )
        publisher = self.publisher(kind, topic)
        self.says('non-finite', lambda: publisher.publish(dud))
        return publisher

    def until(self, condition, repeat=None, period=0.02, patience=PATIENCE):
        """Spin until `condition` gives something, calling `repeat` regularly. Return that."""
        deadline, due = time.monotonic() + patience, 0.0
        while not (result := condition()):
            now = time.monotonic()
            assert now < deadline, '\n'.join(['gave up', *(p.output for p in self.processes)])
            if repeat and now >= due:
                repeat()
                due = now + period
            self.executor.spin_once(timeout_sec=period / 2)
        return result

    def after(self, heard, count=1, repeat=None):
        """Wait for some more messages, and return them."""
        start = len(heard)
        self.until(lambda: len(heard) >= start + count, repeat)
        return heard[start:]

    def says(self, text, repeat=None):
        """Wait for a new diagnostic status that contains `text`, and return it."""
        if self._diagnostics is None:
            self._diagnostics = self.listen(DiagnosticArray, 'diagnostics')
        heard = self._diagnostics
        heard.clear()
        return self.until(
            lambda: next((a.status[0] for a in heard if text in a.status[0].message), None), repeat
        )

    def logs(self, process, text):
        """Wait for `text` in the output of a running process, which may trail its messages."""
        self.until(lambda: text in process.output)

    def call(self, kind, service, request):
        client = self.node.create_client(kind, service)
        self.until(client.service_is_ready)
        # A server that has not yet found the client loses its answer, so the call is repeated.
        futures = []
        return self.until(
            lambda: next((future.result() for future in futures if future.done()), None),
            lambda: futures.append(client.call_async(request)),
            period=1.0,
        )

    def set(self, node, **values):
        parameters = [Parameter(k, value=v).to_parameter_msg() for k, v in values.items()]
        request = SetParametersAtomically.Request(parameters=parameters)
        return self.call(
            SetParametersAtomically, f'{node}/set_parameters_atomically', request
        ).result
