#include "tools/generate/document.h"

#include "tools/generate/names.h"

#include <string.h>
#include <yaml.h>

typedef struct loader {
    source_t *source;
    const uint8_t *bytes;
    size_t size;
    yaml_parser_t parser;
    yaml_event_t event;
    amb_map_t anchors; // finished nodes only, so no node can hold itself
} loader_t;

static unsigned line_of(yaml_mark_t mark) {
    return (unsigned)mark.line + 1;
}

static unsigned line_at(const loader_t *loader, size_t offset) {
    unsigned line = 1;
    for (size_t i = 0; i < offset; i++)
        line += loader->bytes[i] == '\n';
    return line;
}

static bool report_syntax(const loader_t *loader) {
    const yaml_parser_t *parser = &loader->parser;
    require_memory(parser->error != YAML_MEMORY_ERROR);
    if (parser->error == YAML_READER_ERROR)
        return source_mistake(loader->source, line_at(loader, parser->problem_offset),
                              "%s; save the file as UTF-8", parser->problem);
    unsigned line = line_of(parser->problem_mark);
    int next = parser->error == YAML_SCANNER_ERROR ? *parser->buffer.pointer : 0;
    if (next == '\t')
        return source_mistake(loader->source, line, "YAML allows no tab here; indent with spaces");
    if (next == '`' || next == '@')
        return source_mistake(loader->source, line, "bad YAML: nothing may start with %c", next);
    const char *context = !parser->context ? ""
                                           : source_print(loader->source, ", %s that starts on line %u",
                                                          parser->context, line_of(parser->context_mark));
    // Text that is copied from a web page may have these, and they look like spaces.
    const uint8_t *space = memmem(loader->bytes, loader->size, "\u00a0", strlen("\u00a0"));
    const char *hint =
        !space ? ""
               : source_print(loader->source,
                              "; line %u has a no-break space, which YAML does not take for a space",
                              line_at(loader, (size_t)(space - loader->bytes)));
    return source_mistake(loader->source, line, "bad YAML: %s%s%s", parser->problem, context, hint);
}

static bool advance(loader_t *loader) {
    yaml_event_delete(&loader->event);
    return yaml_parser_parse(&loader->parser, &loader->event) || report_syntax(loader);
}

static const node_t *load(loader_t *loader, unsigned depth);

static bool check_child(const loader_t *loader, const node_t *parent, const node_t *child, bool is_key) {
    if (is_key && child->shape != NODE_TEXT)
        return source_mistake(loader->source, child->line, "a key must be a word");
    if (is_key && strcmp(child->text, "<<") == 0)
        return source_mistake(loader->source, child->line,
                              "merge keys are not read; name a type under `types`, or give a kind `like`");
    if (parent->weight > MAX_DOCUMENT_NODES)
        return source_mistake(loader->source, line_of(loader->event.start_mark),
                              "with its aliases written out, the file has more than %d values",
                              MAX_DOCUMENT_NODES);
    return true;
}

static void load_children(loader_t *loader, node_t *node, unsigned depth) {
    AMB_ARRAY(const node_t *) children = {0};
    while (advance(loader) && loader->event.type != YAML_SEQUENCE_END_EVENT &&
           loader->event.type != YAML_MAPPING_END_EVENT) {
        const node_t *child = load(loader, depth + 1);
        node->weight += child ? child->weight : 0;
        if (!child ||
            !check_child(loader, node, child, node->shape == NODE_MAPPING && children.count % 2 == 0))
            break;
        require_memory(amb_array_push(&children, child));
    }
    node->children = source_allocate(loader->source, children.count, sizeof *node->children);
    for (; node->count < children.count; node->count++)
        node->children[node->count] = children.items[node->count];
    amb_array_free(&children);
}

static const node_t *load_alias(const loader_t *loader) {
    const char *name = (const char *)loader->event.data.alias.anchor;
    const node_t *node = amb_map_get_pointer(&loader->anchors, text_key(name));
    if (!node)
        source_mistake(loader->source, line_of(loader->event.start_mark),
                       "the alias *%.64s needs an anchor that ends before it", name);
    return node;
}

// Starts at the node's first event, and stops at its last.
static const node_t *load(loader_t *loader, unsigned depth) {
    const yaml_event_t *event = &loader->event;
    if (event->type == YAML_ALIAS_EVENT)
        return load_alias(loader);
    node_t *node = source_allocate(loader->source, 1, sizeof *node);
    *node = (node_t){.line = line_of(event->start_mark), .text = "", .weight = 1};
    node->shape = event->type == YAML_SCALAR_EVENT           ? NODE_TEXT
                  : event->type == YAML_SEQUENCE_START_EVENT ? NODE_LIST
                                                             : NODE_MAPPING;
    const yaml_char_t *anchor = node->shape == NODE_TEXT   ? event->data.scalar.anchor
                                : node->shape == NODE_LIST ? event->data.sequence_start.anchor
                                                           : event->data.mapping_start.anchor;
    uint64_t anchor_key = anchor ? text_key((const char *)anchor) : 0;
    if (depth > MAX_DOCUMENT_DEPTH)
        source_mistake(loader->source, node->line, "the file is nested more than %d deep",
                       MAX_DOCUMENT_DEPTH);
    else if (node->shape != NODE_TEXT)
        load_children(loader, node, depth);
    else if (strlen((const char *)event->data.scalar.value) == event->data.scalar.length)
        node->text = source_print(loader->source, "%s", event->data.scalar.value);
    else
        source_mistake(loader->source, node->line, "a value holds a zero byte");
    if (anchor_key)
        require_memory(amb_map_put_pointer(&loader->anchors, anchor_key, node));
    return source_is_sound(loader->source) ? node : NULL;
}

// Moves past the start of the stream or the end of a document.
static bool find_document(loader_t *loader) {
    if (!advance(loader))
        return false;
    return advance(loader) && loader->event.type == YAML_DOCUMENT_START_EVENT && advance(loader);
}

const node_t *document_read(source_t *source, const uint8_t *bytes, size_t size) {
    if (size > MAX_SCHEMA_FILE_BYTES) {
        source_mistake(source, 1, "the file has more than %d bytes", MAX_SCHEMA_FILE_BYTES);
        return NULL;
    }
    loader_t loader = {.source = source, .bytes = bytes, .size = size};
    require_memory(yaml_parser_initialize(&loader.parser));
    yaml_parser_set_input_string(&loader.parser, bytes, size);
    const node_t *root = find_document(&loader) ? load(&loader, 0) : NULL;
    if (!root)
        source_mistake(source, 1, "the file is empty; a schema starts with `version: 1`");
    else if (find_document(&loader) && (loader.event.type != YAML_SCALAR_EVENT ||
                                        loader.event.data.scalar.length || find_document(&loader)))
        source_mistake(source, line_of(loader.event.start_mark),
                       "a second document starts here; a schema has one");
    yaml_event_delete(&loader.event);
    yaml_parser_delete(&loader.parser);
    amb_map_free(&loader.anchors);
    return source_is_sound(source) ? root : NULL;
}
