package llm

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // registers the format with image.DecodeConfig
	_ "image/jpeg"
	_ "image/png"
	"net/http"

	"github.com/patchbay-mcp/patchbay/model"
)

// The limits that all three APIs accept.
const (
	maxImageBytes    = 3_750_000 // 5 MB in base64
	maxImageSide     = 8_000
	maxImages        = 20 // in one request
	maxAllImageBytes = 15_000_000
)

// picture is an image that a model can be sent.
type picture struct{ mimeType, base64 string }

func (p picture) dataURL() string { return "data:" + p.mimeType + ";base64," + p.base64 }

// imageRoom is what a request can still hold.
type imageRoom struct{ count, bytes int }

func fullImageRoom() imageRoom { return imageRoom{maxImages, maxAllImageBytes} }

// take reports whether an image fits. One that is too large to send takes no room.
func (r *imageRoom) take(artifact model.Artifact) bool {
	if artifact.Size > maxImageBytes {
		return true
	}
	r.count, r.bytes = r.count-1, r.bytes-artifact.Size
	return r.count >= 0 && r.bytes >= 0
}

// imageWindow returns where the messages begin whose images are sent. When a
// request is full, the images of all earlier turns leave together, so the
// prompt cache is lost once and not at every image.
func imageWindow(messages []*model.Message) (from int) {
	room, turnRoom, turn := fullImageRoom(), fullImageRoom(), 0
	for i, message := range messages {
		if message.Role == model.RoleAssistant {
			turn, turnRoom = i+1, fullImageRoom()
		}
		for _, artifact := range message.Images {
			turnRoom.take(artifact)
			if !room.take(artifact) {
				from, room = turn, turnRoom
			}
		}
	}
	return from
}

// pictures loads images. The note tells the model of each that it does not get.
func (c *client) pictures(images []model.Artifact, from model.Artifacts, room *imageRoom) (loaded []picture, note string) {
	for _, artifact := range images {
		var next picture
		var err error
		switch {
		case c.refused.images[artifact.ID]:
			err = errors.New("the endpoint refused it")
		case !room.take(artifact):
			err = fmt.Errorf("a request holds at most %d images and %d bytes of them", maxImages, maxAllImageBytes)
		default:
			next, err = loadPicture(artifact, from)
		}
		if err != nil {
			note += fmt.Sprintf("\n[image %s is not shown: %v]", artifact.ID, err)
		} else {
			loaded = append(loaded, next)
		}
	}
	return loaded, note
}

// loadPicture goes by an image's content, because an API refuses a type that is declared wrongly.
func loadPicture(artifact model.Artifact, from model.Artifacts) (picture, error) {
	if artifact.Size > maxImageBytes {
		return picture{}, fmt.Errorf("it is larger than %d bytes", maxImageBytes)
	}
	errGone := errors.New("its file cannot be read")
	if from == nil {
		return picture{}, errGone
	}
	data, err := from.Load(artifact.ID)
	if err != nil {
		return picture{}, errGone
	}
	mimeType := http.DetectContentType(data)
	switch size, _, err := image.DecodeConfig(bytes.NewReader(data)); {
	case mimeType == "image/webp": // the standard library cannot measure it
	case err != nil || size.Width == 0 || size.Height == 0:
		return picture{}, errors.New("it is not PNG, JPEG, GIF or WebP")
	case max(size.Width, size.Height) > maxImageSide:
		return picture{}, fmt.Errorf("a side is longer than %d pixels", maxImageSide)
	}
	return picture{mimeType, base64.StdEncoding.EncodeToString(data)}, nil
}
