"""calibration_node: learns the car as it drives, and gives the terms to the other two nodes."""

import math
import os
import threading
from collections.abc import Callable
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from ..core import AckermannError
from ..learning import learnt_file
from ..learning.corrections import Corrections
from ..learning.learner import Learner, Lesson, Verdict
from ..wire import messages, references
from ..wire.feedback import Feedback
from ..wire.fields import stamp_of
from .base import OK, WARN, BaseNode, Health
from .courier import Courier
from .feedback_inputs import listen_to_feedback, listen_to_imu


class CalibrationNode(BaseNode):
    """Its own parameters are `learn`, which names the reference, and `learnt_file`."""

    def __init__(self) -> None:
        os.nice(10)
        super().__init__('ackermann_calibration', own_parameters={'learn': '', 'learnt_file': ''})
        name, file = (self.get_parameter(key).value for key in ('learn', 'learnt_file'))
        if not name:
            raise AckermannError('learn must name a reference: a topic, PARENT:CHILD, or imu')
        self._path = (
            Path(file).expanduser()
            if file
            else learnt_file.default_path(self.get_namespace(), None)
        )
        learnt_file.check_replaceable(self._path)
        self._learner = learner = Learner(self.settings, self.time.stamp, by_gyro=name == 'imu')
        self._courier = Courier(self)
        if terms := learnt_file.load(self._path, self.settings, self.report):
            learner.adopt(terms)
            self._courier.send(terms)
        self._results: SimpleQueue[Verdict] = SimpleQueue()
        self._studying, self._unsaved = False, ''

        # The odometry reports what is wrong with the feedback.
        feedback = Feedback(
            self.settings, learner.sensors, self.time.stamp, lambda kind, text: None
        )
        self._travel = listen_to_feedback(self, feedback)['speed']
        self._corrections = Corrections(name, self.settings.odom_frame) if ':' in name else None
        listen_to_imu(self, feedback, self._hear_transforms)
        self._poses = None
        if self._corrections:
            self.listen('/tf', {messages.TF: self._hear_transforms}, raw=False)
        elif name != 'imu':
            takers: dict[str, Callable[[Any], None]] = dict.fromkeys(
                references.TYPES, self._hear_pose
            )
            self._poses = self.listen(name, takers, raw=False)

    def review(self, seconds: float) -> bool:
        if not self._studying and (lesson := self._learner.lesson()):
            self._studying = True
            threading.Thread(target=self._study, args=(lesson,), daemon=True).start()
        if not self._results.empty():
            self._studying = False
            if self._learner.conclude(self._results.get()):
                self._publish()
        return False

    def health(self) -> Health:
        learner, memory = self._learner, self._learner.memory
        values: dict[str, object] = {
            'drift': 'unknown' if math.isnan(learner.drift) else f'{learner.drift:.2f}%',
            'wheelbases remembered': round(memory.held()),
            'to learn more': learner.advice or 'nothing is missing',
            'learnt_file': self._path,
            **learner.learnt,
        }
        if self._unsaved:
            return WARN, self._unsaved, values
        if self._travel.silent:
            return WARN, f'not learning: {self._travel.state}', values
        if self._corrections and (missing := self._corrections.missing):
            return WARN, f'not learning: {missing}', values
        if self._poses and (self._poses.fault or not self.count_publishers(self._poses.topic)):
            return WARN, f'not learning: {self._poses.state}', values
        if memory.driven - memory.referenced_at > 20:
            return WARN, 'not learning: the reference is absent, or adds nothing to odom', values
        return (
            OK,
            'learning' if learner.learnt else f'nothing learnt yet: {learner.advice}',
            values,
        )

    def finish(self) -> None:
        self._courier.close()

    def _hear_pose(self, message: Any) -> None:
        if values := references.values_of(message):
            self._see(stamp_of(message), values)

    def _hear_transforms(self, message: Any) -> None:
        if sample := self._corrections and self._corrections.take(message):
            self._see(*sample)

    def _see(self, stamp: int | None, values: tuple[float, ...]) -> None:
        now = self.time.stamp()
        self._learner.memory.see(stamp or now, now, *values)

    def _study(self, lesson: Lesson) -> None:
        result = Verdict('the fit failed; its error is in the log')
        try:
            result = self._learner.study(lesson)
        finally:
            self._results.put(result)

    def _publish(self) -> None:
        learner = self._learner
        self._courier.send(learner.learnt)
        main = ('speed_gain', 'steering_gain', 'steering_offset')
        terms = ', '.join(f'{name} {learner.settings[name]:.4g}' for name in main)
        self.get_logger().info(f'learnt new terms: {terms}; the drift is now {learner.drift:.2f}%')
        try:
            learnt_file.save(self._path, self.settings, learner.learnt)
            self._unsaved = ''
        except OSError as error:
            self._unsaved = f'cannot keep what was learnt in {self._path}: {error.strerror}'
            self.report('learnt file', self._unsaved)
