package remote

import (
	"errors"
	"sync"
)

// Pool shares one Client among all who reach a host in the same way. The zero value is ready.
type Pool struct {
	mu      sync.Mutex
	clients map[Config]*Client
}

// Get returns the client for config. It makes no connection.
func (p *Pool) Get(config Config) *Client {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.clients == nil {
		p.clients = map[Config]*Client{}
	}
	if p.clients[config] == nil {
		p.clients[config] = New(config)
	}
	return p.clients[config]
}

// Close closes every client handed out so far.
func (p *Pool) Close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	var failures []error
	for _, client := range p.clients {
		failures = append(failures, client.Close())
	}
	p.clients = nil
	return errors.Join(failures...)
}
