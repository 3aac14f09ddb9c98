cmake_minimum_required(VERSION 3.16)
project(audioloc)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(std_msgs REQUIRED)

file(GLOB interfaces RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS msg/*.msg srv/*.srv)
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES builtin_interfaces std_msgs)

ament_python_install_package(audioloc_ros)
install(PROGRAMS scripts/audioloc DESTINATION bin)

# These are no console scripts, because pip would put them on PATH, where `head` hides the system's own.
foreach(name capture azimuth cerebellum tracker head markers camera listener separator voices simulator recorder player together)
  install(PROGRAMS scripts/node DESTINATION lib/${PROJECT_NAME} RENAME ${name})
endforeach()

install(DIRECTORY config launch resource DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
