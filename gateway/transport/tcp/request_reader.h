// Reads one HTTP/1 request, in whatever pieces it arrives, with http-parser. No I/O. It acts on no Upgrade
// header: whoever answers the request may take up the offer, or ignore it.
#pragma once

#include "base/array.h"

#include <http_parser.h>

enum {
    REQUEST_MAX_HEAD_BYTES = 8192, // the request line and the headers
    REQUEST_MAX_BODY_BYTES = 16384,
};

// It must stay in place.
typedef struct request_reader {
    http_parser parser;   // has the method and the version
    amb_buffer_t target;  // as sent; ends in a zero once the head is read
    amb_buffer_t headers; // each name and each value ends in a zero
    amb_buffer_t body;    // without its chunks' framing
    bool in_header_value, has_head;
    bool is_done;        // the request is whole, or has a problem
    const char *problem; // static text; NULL for a good request
    int problem_status;
} request_reader_t;

void request_reader_init(request_reader_t *reader);
void request_reader_free(request_reader_t *reader);

// Call it until is_done. Returns how many of the bytes, of which there must be some, belong to the request.
size_t request_reader_feed(request_reader_t *reader, const uint8_t *bytes, size_t size);

// These need has_head. Names are in any letter case.

// Copies a header, with commas between the values of a repeated one. An absent one is empty; one that does
// not fit becomes "?", which matches nothing.
void request_reader_header(const request_reader_t *reader, const char *name, char *text, size_t capacity);
// Whether the header is a list that has the item, in any letter case.
bool request_reader_header_lists(const request_reader_t *reader, const char *name, const char *item);
bool request_reader_is_http_1_1(const request_reader_t *reader);
