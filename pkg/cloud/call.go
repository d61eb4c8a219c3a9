package cloud

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/tidwall/gjson"
)

const maxAnswer = 32 << 20

// Request is one call to a service.
type Request struct {
	Service string
	// Method is GET when unset.
	Method string
	// Path is relative to the service's versioned root, and may have a query.
	Path string
	// Microversion is the service's oldest when unset.
	Microversion string
	// Body is sent as it is if it is a []byte, else as JSON.
	Body any
}

// Answer is the JSON that a service returned. It is read leniently, since a faulted service may return any shape.
type Answer struct {
	gjson.Result
	RequestID string
}

// Call makes a request, once. An error status gives an *APIError.
func (c *Client) Call(ctx context.Context, request Request) (Answer, error) {
	service, err := c.Service(request.Service)
	if err != nil {
		return Answer{}, err
	}
	service.Microversion = request.Microversion
	options := &gophercloud.RequestOpts{
		JSONBody: request.Body, KeepResponseBody: true,
		OkCodes: []int{http.StatusOK, http.StatusCreated, http.StatusAccepted, http.StatusNoContent},
	}
	if raw, is := request.Body.([]byte); is {
		options.JSONBody, options.RawBody = nil, bytes.NewReader(raw)
		options.MoreHeaders = map[string]string{"Content-Type": "application/octet-stream"}
	}
	response, err := service.Request(ctx, cmp.Or(request.Method, http.MethodGet), service.ServiceURL(request.Path), options)
	if err != nil {
		return Answer{}, explain(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	if err != nil {
		return Answer{}, fmt.Errorf("read the answer of %s: %w", request.Service, err)
	}
	return Answer{gjson.ParseBytes(body), RequestID(response.Header)}, nil
}

// Get is Call for a plain GET.
func (c *Client) Get(ctx context.Context, service, path string) (Answer, error) {
	return c.Call(ctx, Request{Service: service, Path: path})
}

// List returns the items under key on every page of a listing.
func (c *Client) List(ctx context.Context, request Request, key string) ([]gjson.Result, error) {
	var items []gjson.Result
	collection, _, _ := strings.Cut(request.Path, "?")
	for {
		page, err := c.Call(ctx, request)
		if err != nil {
			return nil, err
		}
		if !page.Get(key).IsArray() {
			return nil, fmt.Errorf("%s answered GET %s without a list of %s", request.Service, collection, key)
		}
		items = append(items, page.Get(key).Array()...)
		// Only the link's query is used: behind a proxy its host is often wrong.
		next, err := url.Parse(cmp.Or(page.Get(key+`_links.#(rel=="next").href`).Str, page.Get("next").Str))
		if err != nil || next.RawQuery == "" || request.Path == collection+"?"+next.RawQuery {
			return items, nil
		}
		request.Path = collection + "?" + next.RawQuery
	}
}
