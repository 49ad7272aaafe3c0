recording_dependencies = [sim_dep, replicate_dep, dependency('libzstd', version: '>= 1.4')]
recording_library = static_library('recording', files(
  'convert.c',
  'digest.c',
  'events.c',
  'fields.c',
  'footage.c',
  'format.c',
  'key_frame.c',
  'playback.c',
  'reader.c',
  'recorder.c',
  'replay_feed.c',
  'rotation.c',
  'spectator.c',
  'spool.c',
  'stream_state.c',
  'writer.c',
), dependencies: recording_dependencies)
recording_dep = declare_dependency(link_with: recording_library, dependencies: recording_dependencies)
