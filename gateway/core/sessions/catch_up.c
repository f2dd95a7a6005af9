#include "gateway/core/sessions/catch_up.h"

#include "proto/messages/event.h"

// A request may wait this long on a slow link, and the worker counts ages from when it answers.
#define LINK_DELAY_NS (AMB_LINK_TIMEOUT_MS * AMB_MS)
#define RESTATING_NS (500 * AMB_MS) // that a stalled worker delays the other workers' events after a resume

enum { MAX_POSTPONEMENTS = 4 };                 // of a stay's replays, for a client whose foci keep jumping
enum { REPLAY_BYTES_PER_S = 16 * 1024 * 1024 }; // at which one host is asked for the same events again

static void note_behind(client_t *client) {
    client->viewer.cursors.is_catching_up = population_of(client->instance)->has_laggards = true;
}

// On a gateway that trails its last one, even a later world may have events that the client has heard.
bool catch_up_begin(client_t *client, bool is_first_world, const host_t *holder, uint64_t events_after) {
    cursors_t *cursors = &client->viewer.cursors;
    if (client->hello.is_returning) {
        cursors->phase = is_first_world ? CURSORS_AWAITED : CURSORS_GIVEN;
        note_behind(client);
    } else if (holder &&
               (events_after != holder->events.ticked_through || (events_after && holder->events.is_new))) {
        note_behind(client);
        return cursors_add(cursors, (cursor_t){.source = holder->events.source, .number = events_after});
    }
    return true;
}

bool catch_up_take_heard(sessions_t *sessions, client_t *client, amb_reader_t *body) {
    cursors_t *cursors = &client->viewer.cursors;

    if (!client->instance || cursors->phase != CURSORS_AWAITED)
        return true;
    for (size_t count = 0; amb_reader_left(body); count++) {
        amb_cursor_t heard = amb_read_cursor(body);
        if (body->failed || !client_keeps_limit(sessions, client, count + 1, "cursors", AMB_MAX_CURSORS))
            return false;
        if (!cursors_add(cursors, (cursor_t){.source = heard.source, .number = heard.number})) {
            client_fail(sessions, client, AMBIT_ENOMEM);
            return true;
        }
    }
    cursors->phase = CURSORS_GIVEN;
    return true;
}

bool catch_up_is_behind(const client_t *client, const host_t *host) {
    const cursor_t *cursor = cursors_find(&client->viewer.cursors, host->events.source);
    return client->viewer.cursors.phase != CURSORS_KNOWN || (cursor && cursor->state == CURSOR_BEHIND);
}

void catch_up_tell_missed(sessions_t *sessions, client_t *client) {
    amb_writer_t empty = CHANNEL_BODY(1);
    channel_write_owed(&client->channel, AMB_MESSAGE_MISSED, &empty, NULL, 0);
    sessions->counters->events_missed++;
}

// Workers that have died leave their cursors behind, so past the limit such cursors are dropped.
static void end_last_tick(cursors_t *cursors) {
    size_t count = 0, excess = cursors->list.count > 2 * AMB_MAX_CURSORS ? AMB_MAX_CURSORS : 0;
    for (size_t i = 0; i < cursors->list.count; i++) {
        cursor_t cursor = cursors->list.items[i];
        if (cursor.state == CURSOR_REPLAYING || cursor.state == CURSOR_CAUGHT_UP)
            continue;
        if (excess && !cursors->is_catching_up && cursor.state == CURSOR_BEHIND) {
            excess--;
            continue;
        }
        cursor.state = CURSOR_BEHIND;
        cursors->list.items[count++] = cursor;
    }
    cursors->list.count = count;
}

// A replay that was asked for earlier does not reach far enough.
static void await_version(cursors_t *cursors, uint64_t version) {
    cursors->version = version;
    for (size_t i = 0; i < cursors->list.count; i++)
        cursors->list.items[i].asked_serial = 0;
}

bool catch_up_fall_behind(client_t *client, const host_t *except, uint64_t version) {
    const instance_t *instance = client->instance;
    cursors_t *cursors = &client->viewer.cursors;
    if (cursors->phase != CURSORS_KNOWN) // it is behind every host already
        return true;
    end_last_tick(cursors);
    await_version(cursors, version);
    note_behind(client);
    bool has_memory = true;
    for (size_t i = 0; i < instance->hosts.count; i++) {
        const event_stream_t *stream = &instance->hosts.items[i]->events;
        uint64_t number = stream->is_new ? 0 : stream->ticked_through;
        if (instance->hosts.items[i] != except)
            has_memory &= cursors_add(cursors, (cursor_t){.source = stream->source, .number = number});
    }
    return has_memory;
}

// Gives the client a cursor for each stream that it has fallen behind. False without memory.
static bool add_cursors(client_t *client, uint64_t version, int64_t now_ns) {
    const instance_t *instance = client->instance;
    cursors_t *cursors = &client->viewer.cursors;
    bool has_memory = true, is_given = cursors->phase == CURSORS_GIVEN;
    for (size_t i = 0; i < instance->events.lost_streams.count; i++) {
        lost_stream_t lost = instance->events.lost_streams.items[i];
        // A newcomer was never in step with the stream, so it must not take the stream's last events.
        has_memory &= cursors_add(cursors, (cursor_t){.source = lost.source,
                                                      .number = is_given ? 0 : lost.through,
                                                      .state = is_given ? CURSOR_BEHIND : CURSOR_LOST});
    }
    for (size_t i = 0; (is_given || instance->events.has_new_streams) && i < instance->hosts.count; i++) {
        const event_stream_t *stream = &instance->hosts.items[i]->events;
        if (is_given || (stream->is_new && stream->first_after))
            has_memory &= cursors_add(cursors, (cursor_t){.source = stream->source});
        else if (stream->is_interrupted)
            has_memory &= cursors_add(cursors, (cursor_t){.source = stream->source,
                                                          .number = stream->interrupted_after,
                                                          .state = CURSOR_LOST});
    }
    if (is_given) {
        cursors->phase = CURSORS_KNOWN;
        cursors->version = version;
        cursors->restating_until_ns = now_ns + RESTATING_NS;
    }
    return has_memory;
}

// Half of the client's queue, so that a replay cannot get it closed as slow.
static size_t replay_room(const client_t *client) {
    const channel_t *channel = &client->channel;
    size_t waiting =
        (size_t)(channel->out.written - channel->out.delivered) + client->replica.held_events.count;
    return waiting < channel->max_queue_bytes / 4 ? channel->max_queue_bytes / 2 - waiting : 0;
}

// A handler cannot read the fields of an entity that has yet to be restated, so events wait for all hosts.
static void await_restatement(client_t *client, int64_t now_ns) {
    const instance_t *instance = client->instance;
    cursors_t *cursors = &client->viewer.cursors;
    if (instance->hosts.count == 1 || client->viewer.sees_nothing || now_ns >= cursors->restating_until_ns ||
        (instance->answered_version >= cursors->version &&
         instance->answered_version >= client->replica.freshness.version))
        cursors->restating_until_ns = 0;
}

static bool may_catch_up(const cursors_t *cursors, const host_t *host) {
    return host->answered_version >= cursors->version && !cursors->restating_until_ns;
}

// Returns whether the client is still behind the host. Its events since its answer to the subscription have
// been chosen with the client in mind.
static bool advance(sessions_t *sessions, client_t *client, const host_t *host, cursor_t *cursor) {
    const event_stream_t *stream = &host->events;
    if (cursor->state != CURSOR_BEHIND || !stream->has_begun || !may_catch_up(&client->viewer.cursors, host))
        return true;
    if (cursor->asked_serial && cursor->asked_serial == stream->answer.serial) {
        cursor->state = CURSOR_REPLAYING;
        cursor->replay_through = stream->answer.through;
        const past_t *past = &client->viewer.past;
        int64_t first_ns = host->serial == client->seat.holder_serial ? past->seated_ns : past->earliest_ns;
        if (stream->answer.forgotten > cursor->number && stream->answer.forgotten_ns >= first_ns) {
            catch_up_tell_missed(sessions, client);
            cursor->number = stream->answer.forgotten;
        }
    } else if (stream->through <= cursor->number && !client->viewer.foci.follows_others) {
        cursor->state = CURSOR_CAUGHT_UP;
    }
    return cursor->state == CURSOR_BEHIND;
}

// A focus that follows an entity has regions only once the entity has come, and a replay must reach to then.
static void await_regions(client_t *client) {
    cursors_t *cursors = &client->viewer.cursors;
    if (!client->viewer.foci.follows_others || client->replica.awaited_version <= cursors->version ||
        cursors->postponements >= MAX_POSTPONEMENTS)
        return;
    cursors->postponements++;
    await_version(cursors, client->replica.awaited_version);
}

static void tend_client(sessions_t *sessions, client_t *client, uint64_t version, int64_t now_ns) {
    const instance_t *instance = client->instance;
    cursors_t *cursors = &client->viewer.cursors;
    if (cursors->phase == CURSORS_AWAITED || (cursors->phase == CURSORS_GIVEN && !version))
        return;
    end_last_tick(cursors);
    if (!add_cursors(client, version, now_ns)) {
        client_fail(sessions, client, AMBIT_ENOMEM);
        return;
    }
    await_regions(client);
    await_restatement(client, now_ns);
    cursors->is_catching_up = false;
    bool has_arrived = false;
    cursors->room_bytes = replay_room(client);
    for (size_t i = 0; cursors->list.count && i < instance->hosts.count; i++) {
        cursor_t *cursor = cursors_find(cursors, instance->hosts.items[i]->events.source);
        if (!cursor)
            continue;
        bool is_behind = advance(sessions, client, instance->hosts.items[i], cursor);
        cursors->is_catching_up |= is_behind;
        has_arrived |= !is_behind;
    }
    if (has_arrived &&
        !cursors->is_catching_up) { // it has been sent no cursors for the sources that it was behind
        client->replica.told_version = 0;
        client->replica.tell_cursors_ns = 0;
    }
}

// A client that asks for a long history again and again delays only others that are as far behind.
static void pace(event_stream_t *stream, int64_t now_ns) {
    if (!stream->replayed_bytes || stream->answer.serial != stream->asked_serial)
        return;
    stream->busy_until_ns = amb_max_ns(stream->busy_until_ns, now_ns) +
                            amb_to_ns((double)stream->replayed_bytes / REPLAY_BYTES_PER_S);
    uint64_t after =
        stream->asked_after > stream->answer.forgotten ? stream->asked_after : stream->answer.forgotten;
    stream->exempt_after = stream->answer.through - (stream->answer.through - after) / 4;
    stream->replayed_bytes = 0;
}

static cursor_t *needs_replay(const client_t *client, const host_t *host, int64_t now_ns) {
    const cursors_t *cursors = &client->viewer.cursors;
    const event_stream_t *stream = &host->events;
    cursor_t *cursor =
        cursors->phase == CURSORS_KNOWN && cursors->room_bytes ? cursors_find(cursors, stream->source) : NULL;
    bool needs = cursor && cursor->state == CURSOR_BEHIND && may_catch_up(cursors, host) &&
                 (now_ns >= stream->busy_until_ns || cursor->number >= stream->exempt_after);
    return needs ? cursor : NULL;
}

static void ask_for_replay(sessions_t *sessions, host_t *host, int64_t now_ns) {
    event_stream_t *stream = &host->events;
    pace(stream, now_ns);
    if (!stream->has_begun || stream->answer.serial != stream->asked_serial)
        return;
    uint64_t serial = host->instance->events.replays + 1, after = UINT64_MAX;
    int64_t seated_ns = now_ns;
    amb_u64s_t *players = &sessions->laggard_players;
    players->count = 0;
    for (size_t i = 0; i < sessions->laggards.count; i++) {
        const client_t *client = sessions->laggards.items[i];
        cursor_t *cursor = needs_replay(client, host, now_ns);
        if (!cursor || !amb_array_push(players, client->claims.player))
            continue;
        cursor->asked_serial = serial;
        after = cursor->number < after ? cursor->number : after;
        seated_ns = amb_min_ns(seated_ns, client->viewer.past.seated_ns);
    }
    if (!players->count)
        return;
    stream->asked_serial = host->instance->events.replays = serial;
    stream->asked_after = after;
    worker_send_replay(host, after, now_ns - seated_ns + LINK_DELAY_NS, players);
    sessions->counters->replays++;
}

// The version of the subscription that the hosts must answer for the clients that have just given their
// cursors. 0 if there are none, or without memory.
static uint64_t publish_for_newcomers(sessions_t *sessions, population_t *population) {
    for (size_t i = 0; i < population->clients.count; i++)
        if (population->clients.items[i]->viewer.cursors.phase == CURSORS_GIVEN)
            return subscription_publish(sessions->workers, &population->instance, true)
                       ? population->instance.version
                       : 0;
    return 0;
}

void catch_up_tend(sessions_t *sessions, population_t *population, int64_t now_ns) {
    instance_t *instance = &population->instance;
    bool concerns_all = instance->events.has_new_streams || instance->events.lost_streams.count;
    if (!concerns_all && !population->has_laggards)
        return;
    uint64_t version = publish_for_newcomers(sessions, population);
    population->has_laggards = false;
    sessions->laggards.count = 0;
    for (size_t i = population->clients.count; i-- > 0;) { // backwards: a client that fails leaves the list
        client_t *client = population->clients.items[i];
        cursors_t *cursors = &client->viewer.cursors;
        if (!concerns_all && !cursors->is_catching_up && !cursors->has_passing)
            continue;
        tend_client(sessions, client, version, now_ns);
        cursors->has_passing = false;
        for (size_t j = 0; j < cursors->list.count; j++)
            cursors->has_passing |= cursors->list.items[j].state != CURSOR_BEHIND;
        population->has_laggards |= cursors->is_catching_up || cursors->has_passing;
        if (cursors->is_catching_up) // without memory it waits a tick
            (void)amb_array_push(&sessions->laggards, client);
    }
    for (size_t i = 0; sessions->laggards.count && i < instance->hosts.count; i++)
        ask_for_replay(sessions, instance->hosts.items[i], now_ns);
}
