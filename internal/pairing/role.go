package pairing

// Role is what a file's name says that it is for.
type Role int

// The roles.
const (
	Data Role = iota
	Code
	Licence
	Chore // A note or a build file.
)

// RoleOf returns a file's role.
func RoleOf(name string) Role {
	switch {
	case IsCode(name):
		return Code
	case isLicence(name):
		return Licence
	case isChore(name):
		return Chore
	}
	return Data
}

// HaveOneLanguage reports whether a copy of one file of code could have the other's extension.
func HaveOneLanguage(a, b string) bool { return languageOf(a) == languageOf(b) }
