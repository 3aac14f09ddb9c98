<?xml version="1.0"?>
<package format="3">
  <name>hri_msgs</name>
  <version>0.1.0</version>
  <description>The type that matches ros4hri/hri_msgs on the wire. scripts/run builds it where that is absent.</description>
  <maintainer email="maintainers@audioloc.invalid">The audioloc contributors</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>rosidl_default_generators</buildtool_depend>
  <depend>std_msgs</depend>
  <member_of_group>rosidl_interface_packages</member_of_group>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
