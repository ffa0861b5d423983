<?xml version="1.0"?>
<!-- A rear-driven car for Gazebo Harmonic. The arguments are the nodes' parameters of those names. -->
<robot name="car" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:arg name="front_track_width" default="$(arg track_width)"/>
  <xacro:arg name="front_wheel_radius" default="$(arg wheel_radius)"/>
  <xacro:arg name="base_offset" default="0"/>
  <xacro:property name="length" value="$(arg wheelbase)"/>
  <xacro:property name="track" value="$(arg track_width)"/>
  <xacro:property name="radius" value="$(arg wheel_radius)"/>
  <xacro:property name="front_track" value="$(arg front_track_width)"/>
  <xacro:property name="front_radius" value="$(arg front_wheel_radius)"/>
  <xacro:property name="offset" value="$(arg base_offset)"/>
  <xacro:property name="mass" value="${150 * length * length * track}"/>

  <xacro:macro name="inertial" params="kg size xyz:='0 0 0'">
    <inertial>
      <origin xyz="${xyz}"/>
      <mass value="${kg}"/>
      <inertia ixx="${kg * size**2}" iyy="${kg * size**2}" izz="${kg * size**2}" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </xacro:macro>

  <!-- base_link is on the ground. -->
  <link name="base_link">
    <xacro:inertial kg="${mass}" size="${length / 4}" xyz="${length / 2 - offset} 0 ${radius}"/>
    <visual>
      <origin xyz="${length / 2 - offset} 0 ${1.3 * radius}"/>
      <geometry><box size="${1.2 * length} ${0.6 * track} ${radius}"/></geometry>
      <material name="body"><color rgba="0.12 0.44 0.7 1"/></material>
    </visual>
  </link>

  <xacro:macro name="wheel" params="name parent xyz size">
    <link name="${name}">
      <xacro:inertial kg="${mass / 30}" size="${0.6 * size}"/>
      <visual>
        <origin rpy="${pi / 2} 0 0"/>
        <geometry><cylinder radius="${size}" length="${0.6 * size}"/></geometry>
        <material name="tyre"><color rgba="0.1 0.1 0.1 1"/></material>
      </visual>
      <!-- A cylinder touches along a line, and so scrubs in every turn. -->
      <collision><geometry><sphere radius="${size}"/></geometry></collision>
    </link>
    <joint name="${name}_joint" type="continuous">
      <parent link="${parent}"/>
      <child link="${name}"/>
      <origin xyz="${xyz}"/>
      <axis xyz="0 1 0"/>
    </joint>
    <gazebo reference="${name}"><mu1>1</mu1><mu2>1</mu2></gazebo>
  </xacro:macro>

  <xacro:macro name="side" params="name sign">
    <link name="front_${name}_knuckle">
      <xacro:inertial kg="${mass / 30}" size="${0.6 * front_radius}"/>
    </link>
    <joint name="front_${name}_steering_joint" type="revolute">
      <parent link="base_link"/>
      <child link="front_${name}_knuckle"/>
      <origin xyz="${length - offset} ${sign * front_track / 2} ${front_radius}"/>
      <axis xyz="0 0 1"/>
      <limit lower="-1.6" upper="1.6" effort="${1000 * mass}" velocity="100"/>
    </joint>
    <xacro:wheel name="front_${name}_wheel" parent="front_${name}_knuckle" xyz="0 0 0" size="${front_radius}"/>
    <xacro:wheel name="rear_${name}_wheel" parent="base_link" xyz="${-offset} ${sign * track / 2} ${radius}" size="${radius}"/>
    <gazebo>
      <plugin filename="gz-sim-joint-position-controller-system" name="gz::sim::systems::JointPositionController">
        <joint_name>front_${name}_steering_joint</joint_name>
        <topic>/ackermann/front_${name}_steering_joint</topic>
        <use_velocity_commands>true</use_velocity_commands>
        <cmd_max>10</cmd_max>
      </plugin>
      <plugin filename="gz-sim-joint-controller-system" name="gz::sim::systems::JointController">
        <joint_name>rear_${name}_wheel_joint</joint_name>
        <topic>/ackermann/rear_${name}_wheel_joint</topic>
      </plugin>
    </gazebo>
  </xacro:macro>
  <xacro:side name="left" sign="1"/>
  <xacro:side name="right" sign="-1"/>

  <gazebo>
    <plugin filename="gz-sim-joint-state-publisher-system" name="gz::sim::systems::JointStatePublisher">
      <topic>/ackermann/joint_states</topic>
    </plugin>
    <plugin filename="gz-sim-odometry-publisher-system" name="gz::sim::systems::OdometryPublisher">
      <odom_frame>world</odom_frame>
      <robot_base_frame>base_link</robot_base_frame>
      <odom_topic>/ackermann/ground_truth</odom_topic>
    </plugin>
  </gazebo>
</robot>
