project('libsodium', 'c', version: '1.0.18', default_options: ['warning_level=0', 'c_std=gnu11'])

# The portable forms of what Tumble calls, and of what sodium_init sets up. A client seals a few kilobytes a second.
sources = []
foreach name : '''
  crypto_aead/chacha20poly1305/sodium/aead_chacha20poly1305
  crypto_core/salsa/ref/core_salsa_ref
  crypto_core/ed25519/ref10/ed25519_ref10
  crypto_generichash/crypto_generichash
  crypto_generichash/blake2b/ref/blake2b-compress-ref
  crypto_generichash/blake2b/ref/blake2b-ref
  crypto_generichash/blake2b/ref/generichash_blake2b
  crypto_onetimeauth/poly1305/donna/poly1305_donna
  crypto_onetimeauth/poly1305/onetimeauth_poly1305
  crypto_pwhash/argon2/argon2-core
  crypto_pwhash/argon2/argon2-fill-block-ref
  crypto_pwhash/argon2/blake2b-long
  crypto_scalarmult/curve25519/ref10/x25519_ref10
  crypto_scalarmult/curve25519/scalarmult_curve25519
  crypto_shorthash/crypto_shorthash
  crypto_shorthash/siphash24/ref/shorthash_siphash24_ref
  crypto_stream/chacha20/ref/chacha20_ref
  crypto_stream/chacha20/stream_chacha20
  crypto_stream/salsa20/ref/salsa20_ref
  crypto_stream/salsa20/stream_salsa20
  crypto_verify/sodium/verify
  randombytes/randombytes
  randombytes/sysrandom/randombytes_sysrandom
  sodium/codecs
  sodium/core
  sodium/runtime
  sodium/utils'''.split()
  sources += 'src/libsodium' / name + '.c'
endforeach

subdir('sodium')
headers = include_directories('.', 'sodium', 'src/libsodium/include', 'src/libsodium/include/sodium', is_system: true)
features = ['-DCONFIGURED=1', '-DSODIUM_STATIC', '-DNATIVE_LITTLE_ENDIAN', '-DHAVE_TI_MODE', '-DHAVE_INLINE_ASM']
features += host_machine.system() == 'windows' ? [] : ['-DHAVE_PTHREAD']
sodium_dep = declare_dependency(include_directories: headers, compile_args: '-DSODIUM_STATIC',
  link_with: static_library('sodium', sources, c_args: features, include_directories: headers))
