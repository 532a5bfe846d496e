module rules_rocm/tools/simulate

go 1.26.0

require (
	github.com/klauspost/compress v1.20.5
	github.com/sarchlab/akita/v4 v4.9.0
	github.com/sarchlab/mgpusim/v4 v4.2.0
	github.com/vmihailenco/msgpack/v5 v5.4.1
)

require (
	github.com/rs/xid v1.6.0 // indirect
	github.com/tebeka/atexit v0.3.0 // indirect
	github.com/vmihailenco/tagparser/v2 v2.0.0 // indirect
)
