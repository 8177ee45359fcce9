package odb

import (
	"errors"
	"fmt"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/storer"

	"github.com/driftgate/driftgate/internal/object"
)

// Storer returns the objects of a SHA-1 repository as go-git reads them, by id.
func (db *DB) Storer() storer.EncodedObjectStorer { return goGitStorer{db} }

type goGitStorer struct{ db *DB }

var errReadByID = errors.New("this store only reads objects by id")

func (s goGitStorer) EncodedObject(want plumbing.ObjectType, hash plumbing.Hash) (plumbing.EncodedObject, error) {
	name, content, err := s.db.Read(object.FromBytes(hash[:]), object.MaxContent)
	if err != nil {
		return nil, fmt.Errorf("object %s %w", hash, err)
	}
	kind, err := plumbing.ParseObjectType(name)
	isWanted := want == plumbing.AnyObject || want == kind
	if err != nil || !isWanted {
		return nil, fmt.Errorf("object %s is a %s, not a %s", hash, name, want)
	}
	encoded := s.NewEncodedObject()
	encoded.SetType(kind)
	writer, err := encoded.Writer()
	if err != nil {
		return nil, err
	}
	_, err = writer.Write(content)
	return encoded, errors.Join(err, writer.Close())
}

func (s goGitStorer) EncodedObjectSize(hash plumbing.Hash) (int64, error) {
	_, content, size, err := s.db.Stream(object.FromBytes(hash[:]))
	if err != nil {
		return 0, fmt.Errorf("object %s %w", hash, err)
	}
	return size, content.Close()
}

func (s goGitStorer) HasEncodedObject(hash plumbing.Hash) error {
	if !s.db.Has(object.FromBytes(hash[:])) {
		return plumbing.ErrObjectNotFound
	}
	return nil
}

func (s goGitStorer) AddAlternate(folder string) error {
	s.db.AddFolder(folder)
	return nil
}

func (goGitStorer) NewEncodedObject() plumbing.EncodedObject { return &plumbing.MemoryObject{} }

func (goGitStorer) SetEncodedObject(plumbing.EncodedObject) (plumbing.Hash, error) {
	return plumbing.ZeroHash, errReadByID
}

func (goGitStorer) IterEncodedObjects(plumbing.ObjectType) (storer.EncodedObjectIter, error) {
	return nil, errReadByID
}
