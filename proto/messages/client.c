#include "proto/messages/client.h"

#include "base/compiler.h"
#include "proto/payload.h"

void amb_write_hello(amb_writer_t *writer, const amb_hello_t *hello) {
    amb_write_varint(writer, hello->version);
    amb_write_u8(writer, (uint8_t)hello->profile);
    amb_write_u8(writer, (uint8_t)amb_count_bits(hello->codecs & AMB_ALL_CODECS));
    for (amb_codec_t codec = 0; codec < AMB_CODECS; codec++)
        if (hello->codecs >> codec & 1)
            amb_write_text(writer, amb_codec_name(codec));
    amb_write_u8(writer, hello->is_returning);
    amb_write_u64(writer, hello->sender);
    amb_write_varint(writer, hello->attempt);
    if (!hello->wants_schemas && !hello->schema_hash)
        return;
    amb_write_u8(writer, hello->wants_schemas);
    amb_write_u64(writer, hello->schema_hash);
    amb_write_u64(writer, hello->checked_hash);
}

amb_hello_t amb_read_hello(amb_reader_t *reader) {
    amb_hello_t hello = {.version = amb_read_varint(reader)};
    if (hello.version != AMB_CLIENT_PROTOCOL_VERSION)
        return hello;
    hello.profile = (ambit_profile_t)amb_read_u8(reader);
    for (unsigned count = amb_read_u8(reader); count; count--) {
        char name[AMB_NAME_BYTES];
        amb_read_text(reader, name, sizeof name);
        hello.codecs |= 1u << amb_codec_named(name) & AMB_ALL_CODECS;
    }
    hello.is_returning = amb_read_u8(reader);
    hello.sender = amb_read_u64(reader);
    hello.attempt = amb_read_varint(reader);
    if (amb_reader_left(reader)) {
        hello.wants_schemas = amb_read_u8(reader);
        hello.schema_hash = amb_read_u64(reader);
        hello.checked_hash = amb_read_u64(reader);
    }
    reader->failed |= hello.profile > AMBIT_PROFILE_COMPACT;
    return hello;
}

void amb_write_foci(amb_writer_t *writer, const amb_foci_message_t *foci) {
    amb_write_varint(writer, foci->jump_number);
    amb_write_u8(writer, (uint8_t)foci->count);
    for (uint32_t i = 0; i < foci->count; i++)
        amb_write_focus(writer, &foci->items[i]);
}

amb_foci_message_t amb_read_foci(amb_reader_t *reader) {
    amb_foci_message_t foci = {.jump_number = amb_read_varint(reader)};
    foci.count = amb_read_u8(reader);
    reader->failed |= foci.count > AMB_MAX_FOCI;
    for (uint32_t i = 0; i < foci.count && !reader->failed; i++)
        foci.items[i] = amb_read_focus(reader);
    return foci;
}

void amb_write_game_message_head(amb_writer_t *writer, const amb_game_message_t *message) {
    amb_write_varint(writer, message->number);
    amb_write_varint(writer, message->entity);
    amb_write_u8(writer, message->world_serial);
    amb_write_varint(writer, message->tag);
}

amb_game_message_t amb_read_game_message(amb_reader_t *reader) {
    amb_game_message_t message = {.number = amb_read_varint(reader)};
    message.entity = amb_read_varint(reader);
    message.world_serial = amb_read_u8(reader);
    message.tag = (uint32_t)amb_read_varint(reader);
    reader->failed |= !message.number;
    message.size = amb_reader_left(reader);
    message.data = amb_read_span(reader, message.size);
    return message;
}

void amb_write_receipt(amb_writer_t *writer, amb_receipt_t receipt) {
    amb_write_varint(writer, receipt.number);
    amb_write_u8(writer, (uint8_t)-receipt.error);
}

amb_receipt_t amb_read_receipt(amb_reader_t *reader) {
    amb_receipt_t receipt = {.number = amb_read_varint(reader)};
    receipt.error = -amb_read_u8(reader);
    return receipt;
}
