package chat

import (
	"context"
	"image"
	"slices"

	"github.com/patchbay-mcp/patchbay/model"
	"github.com/patchbay-mcp/patchbay/ui/tui/kit"
	"github.com/patchbay-mcp/patchbay/ui/tui/picture"
)

const (
	// eagerPictures is how many pictures of one batch load unasked. The others load when unfolded.
	eagerPictures = 8
	// The lines of a preview.
	foldedPicture, unfoldedPicture = 10, 30
)

// pictures holds the previews of a conversation's images.
type pictures struct {
	env        *kit.Env
	thumbnails map[string]image.Image // by artifact; nil while it loads, or if it cannot
	loaded     int
}

func newPictures(env *kit.Env) *pictures {
	return &pictures{env: env, thumbnails: map[string]image.Image{}}
}

func (p *pictures) loadLatest(records kit.Records) {
	before := len(p.thumbnails)
	for _, record := range slices.Backward(records) {
		if ended, ok := record.Event.(model.CallEnded); ok && !ended.ByHand && len(p.thumbnails)-before < eagerPictures {
			p.load(ended.Artifacts)
		}
	}
}

func (p *pictures) load(artifacts []model.Artifact) {
	for _, artifact := range artifacts {
		if _, known := p.thumbnails[artifact.ID]; known || !artifact.IsImage() || !p.env.Theme.Pictures {
			continue
		}
		p.thumbnails[artifact.ID] = nil
		kit.Async(p.env, func(context.Context) (image.Image, error) {
			data, err := p.env.Engine.Artifact(artifact.ID)
			if err != nil {
				return nil, err
			}
			return picture.Thumbnail(data)
		}, func(thumbnail image.Image, _ error) { // without a preview, the viewer still opens it
			p.thumbnails[artifact.ID] = thumbnail
			p.loaded++
		})
	}
}

func (p *pictures) draw(artifact model.Artifact, width int, unfolded bool) []string {
	thumbnail := p.thumbnails[artifact.ID]
	switch {
	case thumbnail == nil:
		return nil
	case unfolded:
		return picture.Draw(thumbnail, width, unfoldedPicture)
	}
	return picture.Draw(thumbnail, width, foldedPicture)
}
