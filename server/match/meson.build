match_uses = [recording_dep, admission_dep, store_dep]
match_library = static_library('match', files(
  'admit.c',
  'arrivals.c',
  'gate.c',
  'gateway.c',
  'hello.c',
  'input_buffer.c',
  'match.c',
  'own_state.c',
  'remote_queue.c',
  'session.c',
), dependencies: match_uses)
match_dep = declare_dependency(link_with: match_library, dependencies: match_uses)
