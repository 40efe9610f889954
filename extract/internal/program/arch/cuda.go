package arch

import "encoding/binary"

// cudaSize is the unit in which NVIDIA's code is shown. Its encoding is not published.
func cudaSize([]byte, binary.ByteOrder) int { return 8 }
