# Settings for `ros2 launch audioloc robot.launch.py params:=FILE` and `audioloc ... --config FILE`.
# Copy this file, or let `audioloc doctor` write one. Lines that are set show defaults; commented ones are examples.
# docs/reference.md lists every setting. Lengths are in metres, angles in radians, and left is positive.

/**/capture:
  ros__parameters:
    device: ""                # words of a name that `audioloc doctor` lists; empty is the default input
    # rate: 48000
    # channels: [2, 1]        # publish only these, in this order

/**/azimuth:
  ros__parameters:
    method: learned           # the estimator
    # mic_spacing: 0.25       # give this, between a left (first channel) and a right microphone
    # array: respeaker-usb    # or a known board; for any other, mic_positions: [x1, y1, x2, y2, ...] and mic_heights
    # reference_channels: [6]  # what the robot plays, whose echo is cancelled
    # temperature: 5.0        # in degrees Celsius; sets the speed of sound
    # background_time: 30.0   # how long a new steady sound is followed before it is ignored

/**/cerebellum:
  ros__parameters:
    bank: ""                  # the file that calibration is kept in; empty forgets it at exit
    # learn: false            # use the bank as it is

/**/tracker:
  ros__parameters:
    lead: 0.2                 # how far ahead to predict, in seconds
    # coast_time: 5.0         # how much silence ends a track
    # voices_only: true       # pass over claps and machines, even when nobody speaks

/**/head:
  ros__parameters:
    motor: none               # or forward, trajectory, flir, tic, grbl, firmata, pca9685 or base; see docs/motors.md
    # port: /dev/ttyACM0      # for tic, grbl and firmata
    # command_topic: /head_controller/commands  # for forward and trajectory
    # pan_gear_ratio: 4.0
    # pan_reversed: true
    # pan_min: -1.0           # soft limits, which no command leaves
    # pan_max: 1.0
    # max_speed: 1.5
    # dead_band: 0.05         # a head at rest ignores smaller errors
