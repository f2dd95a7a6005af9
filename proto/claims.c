#include "proto/claims.h"

#include <inttypes.h>
#include <math.h>

#include "base/reason.h"
#include "base/struct_size.h"
#include "proto/name.h"

enum {
    CLAIMS_VERSION = 1,
    FLAG_FREE_FOCUS = 1,
    FLAG_TRUSTED = 2,
    FLAG_COUNTS = 4,
    FIXED_BYTES = 49, // everything but the world's name, the groups and the data
};

void ambit_claims_init(ambit_claims_t *claims, uint32_t size) {
    static const ambit_claims_t defaults = {.world = "default"};
    amb_init_struct(claims, size, &defaults, sizeof defaults);
}

// The numbers from 2^63 up are kept for the group that each player has to itself.
static bool is_id(uint64_t id) {
    return id >= 1 && id <= INT64_MAX;
}

static int check_identity(const ambit_claims_t *claims, char *reason, size_t capacity) {
    if (!is_id(claims->player))
        return amb_explain(AMBIT_EINVAL, reason, capacity,
                           "the player is %" PRIu64 " but must be from 1 to 2^63 - 1", claims->player);
    if (!amb_is_name(claims->world))
        return amb_explain(AMBIT_EINVAL, reason, capacity,
                           "the world \"%.63s\" is not a name of 1 to 63 letters, digits and _-./",
                           claims->world);
    if (claims->group_count > AMBIT_CLAIMS_MAX_GROUPS)
        return amb_explain(AMBIT_ELIMIT, reason, capacity, "there are %u groups but a token holds at most %d",
                           claims->group_count, AMBIT_CLAIMS_MAX_GROUPS);
    for (uint32_t at = 0; at < claims->group_count; at++)
        if (!is_id(claims->groups[at]))
            return amb_explain(AMBIT_EINVAL, reason, capacity,
                               "a group is %" PRIu64 " but must be from 1 to 2^63 - 1", claims->groups[at]);
    return 0;
}

static int check_reach(const ambit_claims_t *claims, char *reason, size_t capacity) {
    ambit_vec3_t start = claims->start;
    if (!isfinite(start.x) || !isfinite(start.y) || !isfinite(start.z))
        return amb_explain(AMBIT_ENOTFINITE, reason, capacity, "the start is %g,%g,%g but must be finite",
                           start.x, start.y, start.z);
    if (!isfinite(claims->max_radius_m) || claims->max_radius_m < 0)
        return amb_explain(isfinite(claims->max_radius_m) ? AMBIT_EINVAL : AMBIT_ENOTFINITE, reason, capacity,
                           "the largest radius is %g but must be positive, or 0 for the world's default",
                           (double)claims->max_radius_m);
    return 0;
}

static int check_size(const ambit_claims_t *claims, char *reason, size_t capacity) {
    if (claims->data_size > AMBIT_CLAIMS_MAX_DATA_BYTES)
        return amb_explain(AMBIT_ELIMIT, reason, capacity,
                           "the data is %u bytes, %u over the limit of %d; pass a key to it instead",
                           claims->data_size, claims->data_size - AMBIT_CLAIMS_MAX_DATA_BYTES,
                           AMBIT_CLAIMS_MAX_DATA_BYTES);
    size_t name_bytes = strlen(claims->world), group_bytes = 0;
    for (uint32_t at = 0; at < claims->group_count; at++)
        group_bytes += amb_varint_size(claims->groups[at]);
    size_t used = name_bytes + group_bytes + claims->data_size, room = AMB_USER_DATA_BYTES - FIXED_BYTES;
    if (used > room)
        return amb_explain(AMBIT_ELIMIT, reason, capacity,
                           "the claims are %zu bytes over: the world's name takes %zu, the groups %zu and "
                           "the data %u, of %zu; shorten one of them",
                           used - room, name_bytes, group_bytes, claims->data_size, room);
    return 0;
}

static int check(const ambit_claims_t *claims, char *reason, size_t capacity) {
    int error = check_identity(claims, reason, capacity);
    if (!error)
        error = check_reach(claims, reason, capacity);
    return error ? error : check_size(claims, reason, capacity);
}

int amb_claims_encode(const ambit_claims_t *claims, uint64_t seat, uint8_t user_data[AMB_USER_DATA_BYTES],
                      char *reason, size_t reason_capacity) {
    int error = check(claims, reason, reason_capacity);
    if (error)
        return error;
    memset(user_data, 0, AMB_USER_DATA_BYTES);
    amb_writer_t writer = amb_writer(user_data, AMB_USER_DATA_BYTES);
    amb_write_u8(&writer, CLAIMS_VERSION);
    amb_write_u8(&writer,
                 (uint8_t)((claims->free_focus ? FLAG_FREE_FOCUS : 0) | (claims->trusted ? FLAG_TRUSTED : 0) |
                           (claims->counts ? FLAG_COUNTS : 0)));
    amb_write_u64(&writer, claims->player);
    amb_write_u64(&writer, seat);
    amb_write_f32(&writer, claims->max_radius_m);
    amb_write_f64(&writer, claims->start.x);
    amb_write_f64(&writer, claims->start.y);
    amb_write_f64(&writer, claims->start.z);
    amb_write_u8(&writer, (uint8_t)strlen(claims->world));
    amb_write_bytes(&writer, claims->world, strlen(claims->world));
    amb_write_u8(&writer, (uint8_t)claims->group_count);
    for (uint32_t at = 0; at < claims->group_count; at++)
        amb_write_varint(&writer, claims->groups[at]);
    amb_write_u8(&writer, (uint8_t)claims->data_size);
    amb_write_bytes(&writer, claims->data, claims->data_size);
    return 0;
}

static uint8_t read_count(amb_reader_t *reader, size_t limit) {
    uint8_t count = amb_read_u8(reader);
    reader->failed |= count > limit;
    return reader->failed ? 0 : count;
}

int amb_claims_decode(const uint8_t user_data[AMB_USER_DATA_BYTES], ambit_claims_t *claims, uint64_t *seat) {
    *claims = (ambit_claims_t){.size = sizeof *claims};
    amb_reader_t reader = amb_reader(user_data, AMB_USER_DATA_BYTES);
    uint8_t version = amb_read_u8(&reader), flags = amb_read_u8(&reader);
    // A flag of a later release may be a restriction, which it would be unsafe to ignore.
    if (version != CLAIMS_VERSION || flags & ~(FLAG_FREE_FOCUS | FLAG_TRUSTED | FLAG_COUNTS))
        return AMBIT_EVERSION;
    claims->free_focus = flags & FLAG_FREE_FOCUS;
    claims->trusted = flags & FLAG_TRUSTED;
    claims->counts = flags & FLAG_COUNTS;
    claims->player = amb_read_u64(&reader);
    *seat = amb_read_u64(&reader);
    claims->max_radius_m = amb_read_f32(&reader);
    claims->start.x = amb_read_f64(&reader);
    claims->start.y = amb_read_f64(&reader);
    claims->start.z = amb_read_f64(&reader);
    size_t name_bytes = read_count(&reader, AMBIT_CLAIMS_WORLD_BYTES - 1);
    amb_read_bytes(&reader, claims->world, name_bytes);
    claims->group_count = read_count(&reader, AMBIT_CLAIMS_MAX_GROUPS);
    for (uint32_t at = 0; at < claims->group_count; at++)
        claims->groups[at] = amb_read_varint(&reader);
    claims->data_size = read_count(&reader, AMBIT_CLAIMS_MAX_DATA_BYTES);
    amb_read_bytes(&reader, claims->data, claims->data_size);
    return reader.failed || strlen(claims->world) != name_bytes || check(claims, NULL, 0) ? AMBIT_ETOKEN : 0;
}
