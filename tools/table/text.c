#include "tools/table/text.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <string.h>

typedef struct signature {
    const char *bytes;
    size_t size;
    const char *meaning;
} signature_t;

static const signature_t not_text[] = {
    {"\x1f\x8b", 2, "compressed with gzip; unpack it first"},
    {"PK\x03\x04", 4, "a zip archive or a workbook; save the table as CSV"},
    {"\xd0\xcf\x11\xe0", 4, "a workbook; save the table as CSV"},
    {"PAR1", 4, "a Parquet file; save the table as CSV"},
    {"\0\0\0\0", 4, "not text; save the table as CSV"},
    {NULL, 0, NULL},
};

static const signature_t wide_marks[] = {
    {"\xff\xfe\0\0", 4, "UTF-32LE"},
    {"\0\0\xfe\xff", 4, "UTF-32BE"},
    {"\xff\xfe", 2, "UTF-16LE"},
    {"\xfe\xff", 2, "UTF-16BE"},
    {NULL, 0, NULL},
};

static const char *recognize(const amb_buffer_t *bytes, const signature_t *signatures) {
    for (; signatures->bytes; signatures++)
        if (bytes->count >= signatures->size && !memcmp(bytes->items, signatures->bytes, signatures->size))
            return signatures->meaning;
    return NULL;
}

static bool read_all(FILE *in, amb_buffer_t *bytes, complaint_t *complaint) {
    char block[1 << 16];
    for (size_t size; !recognize(bytes, not_text) && (size = fread(block, 1, sizeof block, in));) {
        if (bytes->count + size > MAX_TEXT_BYTES)
            return complain(complaint, "the file is over the limit of 1 GiB; cut it into parts");
        if (!amb_buffer_append(bytes, block, size))
            return complain(complaint, "out of memory");
    }
    return !ferror(in) || complain(complaint, "cannot read it: %s", strerror(errno));
}

bool text_read_bytes(const char *path, amb_buffer_t *bytes, complaint_t *complaint) {
    FILE *in = strcmp(path, "-") ? fopen(path, "rb") : stdin;
    if (!in)
        return complain(complaint, "cannot open it: %s", strerror(errno));
    bool ok = read_all(in, bytes, complaint);
    if (in != stdin)
        fclose(in);
    return ok;
}

// Without a mark, UTF-16 shows by the zero half of each ASCII character.
static const char *wide_encoding(const amb_buffer_t *bytes) {
    const char *marked = recognize(bytes, wide_marks);
    if (marked || bytes->count < 4)
        return marked;
    const uint8_t *first = bytes->items;
    if (first[0] && !first[1] && first[2] && !first[3])
        return "UTF-16LE";
    return !first[0] && first[1] && !first[2] && first[3] ? "UTF-16BE" : NULL;
}

static bool narrow(amb_buffer_t *bytes, const char *encoding, complaint_t *complaint) {
    amb_buffer_t utf8 = {0};
    if (!amb_array_reserve(&utf8, bytes->count / 2 * 3 + 4))
        return complain(complaint, "out of memory");
    char *in = (char *)bytes->items, *out = (char *)utf8.items;
    size_t in_left = bytes->count, out_left = utf8.capacity;
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter != -1) {
        iconv(converter, &in, &in_left, &out, &out_left);
        iconv_close(converter);
    }
    utf8.count = utf8.capacity - out_left;
    size_t stopped_at = bytes->count - in_left;
    amb_array_free(bytes);
    *bytes = utf8;
    return !in_left ||
           complain(complaint, "cannot read it as %s from byte %zu; save it as UTF-8", encoding, stopped_at);
}

// Marks also turn up in the middle, where files were joined.
static void tidy(amb_buffer_t *text) {
    size_t kept = 0;
    for (size_t at = 0; at < text->count; at++) {
        const uint8_t *next = text->items + at;
        size_t left = text->count - at;
        if (left >= 3 && !memcmp(next, "\xef\xbb\xbf", 3))
            at += 2;
        else if (*next == '\0' || *next == '\x1a')
            text->items[kept++] = ' ';
        else if (*next != '\r')
            text->items[kept++] = *next;
        else if (left == 1 || next[1] != '\n')
            text->items[kept++] = '\n';
    }
    text->count = kept;
}

bool text_decode(amb_buffer_t *bytes, complaint_t *complaint) {
    const char *other = recognize(bytes, not_text), *encoding = wide_encoding(bytes);
    if (other)
        return complain(complaint, "the file is %s", other);
    if (encoding && !narrow(bytes, encoding, complaint))
        return false;
    tidy(bytes);
    if (!amb_buffer_append(bytes, "\n", 2))
        return complain(complaint, "out of memory");
    bytes->count--;
    return true;
}
