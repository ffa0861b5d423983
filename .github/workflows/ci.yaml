name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: '3.12'
      - run: ./dev lint

  ros:
    strategy:
      fail-fast: false
      matrix:
        distro: [humble, jazzy, lyrical]
    runs-on: ubuntu-latest
    container: ros:${{ matrix.distro }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4

      - name: Install what a robot needs
        run: |
          apt-get update
          rosdep update --rosdistro "$ROS_DISTRO"
          rosdep install -y --from-paths . --ignore-src

      - name: Run the demo from a plain workspace
        run: |
          source "/opt/ros/$ROS_DISTRO/setup.bash"
          mkdir /workspace && cd /workspace
          colcon build --base-paths "$GITHUB_WORKSPACE"
          source install/setup.bash
          ros2 launch ackermann_kinematics demo.launch.py
          test -s demo.png

      # With these installed, the tests use the real ros2 launch, ros2 bag play and ros_gz_bridge
      # in place of their stand-ins, and bring Nav2 to its active state.
      - name: Install the neighbours
        run: |
          apt-get install -y python3-venv "ros-$ROS_DISTRO-"{rmw-cyclonedds-cpp,ros2bag,nav2-bringup}
          git clone --bare https://github.com/ros-navigation/navigation2 /navigation2

      - name: Install Gazebo
        if: matrix.distro != 'humble'  # Humble's is Fortress, which has no gz command.
        run: |
          apt-get install -y "ros-$ROS_DISTRO-"{ros-gz-bridge,ros-gz-sim}
          ./dev run gz sim --version

      - run: ./dev test
        env:
          NAV2_SOURCE: /navigation2
