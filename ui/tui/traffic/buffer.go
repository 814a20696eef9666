package traffic

import (
	"cmp"
	"slices"

	"github.com/patchbay-mcp/patchbay/model"
)

// frame is a frame with what has been worked out of it, so that its body is read once.
type frame struct {
	model.Frame
	gist *string
	// holds answers the filter's text that it was last asked about.
	asked string
	holds bool
}

// buffer mirrors the host's ring of frames, and lets go of what the ring has.
type buffer struct {
	frames []*frame // by Seq
	// followers holds the progress, cancellation and response of each request.
	followers map[uint64][]*frame
	last      uint64 // the Seq of the latest frame seen
	dropped   uint64
}

// add takes in what [Source.Frames] gave. The ring numbers its frames from one
// and lets the oldest go first, so dropped is also the Seq of the last one gone.
func (b *buffer) add(frames []model.Frame, dropped uint64) {
	var fresh []*frame
	if b.followers == nil {
		b.followers = map[uint64][]*frame{}
	}
	for _, f := range frames {
		if f.Seq > b.last {
			b.last, fresh = f.Seq, append(fresh, &frame{Frame: f})
		}
	}
	b.frames, b.dropped = append(b.frames, fresh...), max(b.dropped, dropped)
	kept := position(b.frames, b.dropped+1)
	for _, f := range b.frames[:kept] {
		delete(b.followers, f.Seq)
	}
	clear(b.frames[:kept])
	b.frames = b.frames[kept:]
	for _, f := range fresh {
		if f.Request > b.dropped {
			b.followers[f.Request] = append(b.followers[f.Request], f)
		}
	}
}

// position returns the index of the first frame whose Seq is at least seq.
func position(frames []*frame, seq uint64) int {
	at, _ := slices.BinarySearchFunc(frames, seq, func(f *frame, seq uint64) int { return cmp.Compare(f.Seq, seq) })
	return at
}

// exchangeOf returns the Seq of the request with which a frame's exchange began.
func exchangeOf(f *frame) uint64 { return cmp.Or(f.Request, f.Seq) }

// request returns the request that a frame is or belongs to, if the buffer still has it.
func (b *buffer) request(f *frame) *frame {
	seq := exchangeOf(f)
	if at := position(b.frames, seq); at < len(b.frames) && b.frames[at].Seq == seq && b.frames[at].Kind == model.FrameRequest {
		return b.frames[at]
	}
	return nil
}

// response returns the answer to the request that a frame is or belongs to, if one has come.
func (b *buffer) response(f *frame) *frame {
	for _, follower := range slices.Backward(b.followers[exchangeOf(f)]) {
		if follower.Kind == model.FrameResponse {
			return follower
		}
	}
	return nil
}

// exchange lists a frame's request with all that followed it, or the frame alone.
func (b *buffer) exchange(f *frame) []*frame {
	if request := b.request(f); request != nil {
		return append([]*frame{request}, b.followers[request.Seq]...)
	}
	return []*frame{f}
}
