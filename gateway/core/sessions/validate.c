#include "gateway/core/sessions/validate.h"

#include <assert.h>

// A client is in an instance exactly while it plays, and then has a seat unless it is trusted.
static void validate_client(const sessions_t *sessions, const client_t *client) {
    const join_t *join = client->join;
    assert((client->phase == CLIENT_PLAYING) == (client->instance != NULL));
    assert(!client->instance ||
           population_of(client->instance)->clients.items[client->population_place] == client);
    assert(!client->seat.session == (!client->instance || client->claims.trusted));
    assert(!client->seat.session ||
           amb_map_get_pointer(&sessions->by_session, client->seat.session) == client);
    assert(client->phase != CLIENT_JOINING || join);
    assert(amb_map_get_pointer(&sessions->by_serial, client->serial) == client);
    assert(!client->kicked_ns || (client->instance && !join));
    send_queues_validate(&client->queues);
    if (!join)
        return;
    assert(amb_map_get_pointer(&sessions->by_session, join->session) == client);
    assert(client->phase ==
           (join->kind == JOIN_LOGIN || join->kind == JOIN_RESUME ? CLIENT_JOINING : CLIENT_PLAYING));
    assert(join->kind != JOIN_LOGIN ||
           amb_map_get_pointer(&sessions->waiting_logins, client->claims.player) == client);
}

void sessions_validate(const sessions_t *sessions) {
    size_t playing = 0, joins = 0, logins = 0, session_count = 0;
    for (size_t i = 0; i < sessions->clients.count; i++) {
        const client_t *client = sessions->clients.items[i];
        assert(client->place == i);
        validate_client(sessions, client);
        playing += client->instance != NULL;
        joins += client->join != NULL;
        logins += client->join && client->join->kind == JOIN_LOGIN;
        session_count += client->seat.session != 0;
        session_count += client->join && client->join->session != client->seat.session;
    }
    const directory_t *directory = sessions->workers->directory;
    for (size_t i = 0; i < directory->instances.count; i++) {
        playing -= population_of(directory->instances.items[i])->clients.count;
        joins -= population_of(directory->instances.items[i])->joins;
    }
    assert(!playing && !joins && logins == sessions->waiting_logins.count &&
           session_count == sessions->by_session.count);
}
