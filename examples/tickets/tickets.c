/* Sells the seats of one small hall over HTTP: POST /reset, POST /buy and GET /left. */
#include <arpa/inet.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const int seats = 2;
static int sold;

static void answer(int client, int status, const char *key, int value) {
	dprintf(client, "HTTP/1.0 %d \r\n\r\n{\"%s\": %d}\n", status, key, value);
}

static int starts_with(const char *text, const char *start) {
	return strncmp(text, start, strlen(start)) == 0;
}

static void serve(int client) {
	char request[4096] = "";
	if (read(client, request, sizeof request - 1) <= 0)
		return;
	if (starts_with(request, "POST /reset ")) {
		sold = 0;
		answer(client, 200, "left", seats);
	} else if (starts_with(request, "POST /buy ")) {
		if (sold < seats)
			answer(client, 201, "seat", ++sold);
		else
			answer(client, 409, "left", 0);
	} else if (starts_with(request, "GET /left ")) {
		answer(client, 200, "left", seats - sold);
	} else {
		answer(client, 404, "status", 404);
	}
}

int main(void) {
	struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(8001), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
	int on = 1, listener = socket(AF_INET, SOCK_STREAM, 0);
	signal(SIGPIPE, SIG_IGN);
	setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
	if (bind(listener, (struct sockaddr *)&address, sizeof address) != 0 || listen(listener, 16) != 0) {
		perror("FATAL cannot listen");
		return 1;
	}
	for (;;) {
		int client = accept(listener, NULL, NULL);
		serve(client);
		close(client);
	}
}
