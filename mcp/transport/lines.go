package transport

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"runtime"
)

const (
	readBuffer = 64 << 10 // what a pipe holds
	edgeBytes  = 4 << 10  // what is kept of each end of an oversize message
)

// readLine returns the next line without its line end, in memory of its own.
// A line longer than limit is passed over, and only its ends are kept. A last
// line needs no line end.
func readLine(reader *bufio.Reader, limit int) (Packet, error) {
	var pieces [][]byte
	for size := 0; ; {
		piece, err := reader.ReadSlice('\n')
		size += len(piece)
		if !errors.Is(err, bufio.ErrBufferFull) {
			if err != nil && (size == 0 || !errors.Is(err, io.EOF)) {
				return Packet{}, err
			}
			return joinLine(append(pieces, piece), size, limit), nil
		}
		if size > limit+len("\r") && len(pieces) > 1 {
			pieces = [][]byte{pieces[0]}
		}
		pieces = append(pieces, bytes.Clone(piece))
	}
}

// joinLine copies the pieces once. Growing one buffer would copy a large line several times.
func joinLine(pieces [][]byte, size, limit int) Packet {
	length := 0
	for _, piece := range pieces {
		length += len(piece)
	}
	joined := append(make([]byte, 0, length), pieces[0]...)
	for _, piece := range pieces[1:] {
		// A copy cannot be preempted, and a collector that waits for one slows it with signals.
		runtime.Gosched()
		joined = append(joined, piece...)
	}
	line := bytes.TrimSuffix(bytes.TrimSuffix(joined, []byte("\n")), []byte("\r"))
	if size-(len(joined)-len(line)) > limit {
		return oversize(line)
	}
	return Packet{Data: line}
}

func oversize(data []byte) Packet {
	edge := min(len(data), edgeBytes)
	return Packet{Data: bytes.Clone(data[:edge]), Tail: bytes.Clone(data[len(data)-edge:]), Oversize: true}
}

// readWhole reads a body that is one message, and stops once it is past limit.
func readWhole(reader io.Reader, limit int) (Packet, error) {
	data, err := io.ReadAll(io.LimitReader(reader, int64(limit)+1))
	if len(data) > limit {
		return Packet{Data: oversize(data).Data, Oversize: true}, nil
	}
	return Packet{Data: data}, err
}
