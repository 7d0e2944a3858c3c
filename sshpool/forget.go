package sshpool

// ForgetSecrets deletes what is remembered for a machine, in the keyring and in this pool's memory.
func (p *Pool) ForgetSecrets(machineID string) error {
	return p.secrets.ForgetAll(machineID)
}
