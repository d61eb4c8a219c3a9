package remote

import "time"

// Hurry shortens the deadlines of a client that has not connected yet.
func (c *Client) Hurry(deadline time.Duration) {
	c.timing = timing{login: deadline, keepalive: deadline / 10, reply: deadline}
}
