package transport

// InDistribution is a Conn to a WSL distribution.
type InDistribution interface {
	Distribution() Distribution
}

// Distribution is what a WSL distribution has said of itself.
type Distribution struct {
	Name  string `json:"name"`
	Home  string `json:"-"`
	Shell string `json:"-"`

	// AutomountRoot holds a folder for each Windows drive. It is "" if none is mounted.
	AutomountRoot string `json:"automountRoot"`
}
