package provider

// Leave does for one machine what Close does for all: it ends the commands there,
// removes our folder and closes the shells. A later call starts afresh.
func (p *Providers) Leave(machine string) {
	p.mu.Lock()
	h := p.hosts[machine]
	delete(p.hosts, machine)
	p.mu.Unlock()
	if h != nil {
		h.close()
	}
}
