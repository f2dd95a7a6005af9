#include "keyboard.h"

#include <unistd.h>

void keyboard_open(keyboard_t *keyboard) {
    tcgetattr(STDIN_FILENO, &keyboard->saved);
    struct termios raw = keyboard->saved;
    raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    raw.c_cc[VMIN] = raw.c_cc[VTIME] = 0;
    tcsetattr(STDIN_FILENO, TCSANOW, &raw);
}

void keyboard_close(const keyboard_t *keyboard) {
    tcsetattr(STDIN_FILENO, TCSAFLUSH, &keyboard->saved);
}

// There is no mouse to aim with.
static void aim_at_nearest_enemy(const player_t *player, arena_step_input_t *input) {
    int team = player_sighting(player, player->avatar).team;
    double nearest_m = ARENA_SHOT_RANGE_M;
    for (uint32_t i = 0; i < player->frame.count; i++) {
        sighting_t other = player_sighting(player, player->frame.ids[i]);
        ambit_vec3_t drawn = player->frame.absolute[i].position;
        double distance_m =
            hypot(drawn.x - player->predicted.position.x, drawn.z - player->predicted.position.z);
        if (other.kind == ARENA_KIND_FIGHTER && other.team != team && distance_m < nearest_m) {
            nearest_m = distance_m;
            player_fire_at(player, drawn, input);
        }
    }
}

static arena_step_input_t heading(int32_t x, int32_t z) {
    return (arena_step_input_t){.x = x, .z = z, .aim = arena_aim(x, z)};
}

// The next key, with the arrows as w, s, d and a; 0 when there is none.
static char next_key(void) {
    char key, rest[2];
    if (read(STDIN_FILENO, &key, 1) != 1)
        return 0;
    if (key == '\033' && read(STDIN_FILENO, rest, 2) == 2 && rest[1] >= 'A' && rest[1] <= 'D')
        return "wsda"[rest[1] - 'A'];
    return key;
}

bool keyboard_read(keyboard_t *keyboard, player_t *player, arena_step_input_t *input) {
    bool fire = false, use = false;
    for (char key; (key = next_key());) {
        if (key == 'w' || key == 's')
            keyboard->held = heading(0, key == 'w' ? -127 : 127);
        else if (key == 'a' || key == 'd')
            keyboard->held = heading(key == 'a' ? -127 : 127, 0);
        else if (key == 'x')
            keyboard->held.x = keyboard->held.z = 0;
        else if (key == ' ')
            fire = true;
        else if (key == 'e')
            use = true;
        else if (key == 'h')
            player_heal(player);
        else if (key == 'q')
            return false;
    }
    *input = keyboard->held;
    input->fire = fire;
    input->use = use;
    if (fire)
        aim_at_nearest_enemy(player, input);
    return true;
}
