"""Written by sdk/bindings/write_python.py from the C headers."""

import ctypes as c
from typing import Any

AMBIT_MAX_KIND = 65535
AMBIT_MAX_FOCI = 8
AMBIT_MAX_INPUT_BYTES = 256
AMBIT_MAX_MESSAGE_BYTES = 65536
AMBIT_MAX_TARGETS = 64
AMBIT_MAX_SAMPLED_BYTES = 64
AMBIT_MAX_CODING_BITS = 69
AMBIT_DEFAULT_FRAME = 0
AMBIT_GRID_TEXT_BYTES = 192
AMBIT_CELL_MIN = -1048576
AMBIT_CELL_MAX = 1048575
AMBIT_FAR_SCALE = 32
AMBIT_DEFAULT_ORIGIN_CELL_M = 1024
AMBIT_MAX_TIERS = 8
AMBIT_MAX_TIER_INTERVAL = 64
AMBIT_MAX_KIND_RUNS = 16
AMBIT_MAX_OCCLUDERS = 65536
AMBIT_MAX_OCCLUDER_BYTES = 67108864
AMBIT_MAX_MESH_TRIANGLES = 131072
AMBIT_MAX_HEIGHTS = 1050625
AMBIT_MAX_OCCLUDER_REACH_M = 1000000
AMBIT_SCHEMA_VERSION = 1
AMBIT_MAX_DESCRIPTOR_BYTES = 262144
AMBIT_MAX_SCHEMA_NAME = 48
AMBIT_RAW_ID = 0
AMBIT_KEY_BYTES = 32
AMBIT_KEY_TEXT_BYTES = 65
AMBIT_TOKEN_BYTES = 2048
AMBIT_TOKEN_TEXT_BYTES = 2733
AMBIT_TOKEN_MAX_GATEWAYS = 32
AMBIT_TOKEN_MAX_LIFETIME_S = 86400
AMBIT_TOKEN_MAX_TIMEOUT_S = 3600
AMBIT_TOKEN_REASON_BYTES = 256
AMBIT_CLAIMS_WORLD_BYTES = 64
AMBIT_CLAIMS_MAX_GROUPS = 16
AMBIT_CLAIMS_MAX_DATA_BYTES = 200
AMBIT_MAX_REWOUND = 256
AMBIT_MAX_REWIND_DATA_BYTES = 1024
AMBIT_CLIENT_MAX_FOCI = 8
AMBIT_CLIENT_MAX_INPUT_BYTES = 256
AMBIT_CLIENT_MAX_PENDING_INPUTS = 128
AMBIT_CLIENT_MAX_UNAPPLIED_INPUTS = 512
AMBIT_CLIENT_MAX_MESSAGE_BYTES = 65536
AMBIT_CLIENT_MAX_QUEUED_BYTES = 1048576
AMBIT_CLIENT_MAX_SOCKETS = 2
AMBIT_CLIENT_MAX_SIMULATED_DATAGRAMS = 4096


class ambit_vec3_t(c.Structure):
    _fields_ = [("x", c.c_double), ("y", c.c_double), ("z", c.c_double)]


class ambit_vec3f_t(c.Structure):
    _fields_ = [("x", c.c_float), ("y", c.c_float), ("z", c.c_float)]


class ambit_box_t(c.Structure):
    _fields_ = [("min", ambit_vec3_t), ("max", ambit_vec3_t)]


class ambit_pose_t(c.Structure):
    _fields_ = [("position", ambit_vec3_t), ("rotation", c.c_float * 4)]


class ambit_posef_t(c.Structure):
    _fields_ = [("position", ambit_vec3f_t), ("rotation", c.c_float * 4)]


class ambit_blend_t(c.Structure):
    _fields_ = [("from", c.c_void_p), ("to", c.c_void_p), ("size", c.c_uint32), ("fraction", c.c_float)]


class ambit_focus_t(c.Structure):
    _fields_ = [("kind", c.c_int32), ("entity", c.c_uint64), ("center", ambit_vec3_t), ("radius_m", c.c_double),
                ("box", ambit_box_t)]


class ambit_field_change_t(c.Structure):
    _fields_ = [("offset", c.c_uint32), ("size", c.c_uint32), ("old_size", c.c_uint32)]


class ambit_frames_options_t(c.Structure):
    _fields_ = [("size", c.c_uint32), ("max_frames", c.c_uint32), ("radius_m", c.c_double),
                ("margin_radii", c.c_double), ("look_ahead_s", c.c_double), ("gravity", ambit_vec3f_t)]


class ambit_body_state_t(c.Structure):
    _fields_ = [("local", ambit_posef_t), ("linear_velocity", ambit_vec3f_t), ("angular_velocity", ambit_vec3f_t)]


class ambit_physics_frame_t(c.Structure):
    _fields_ = [("id", c.c_uint64), ("origin", ambit_vec3_t), ("gravity", ambit_vec3f_t), ("bodies", c.c_size_t)]


class ambit_frames_event_t(c.Structure):
    _fields_ = [("type", c.c_int32), ("frame", ambit_physics_frame_t), ("body", c.c_uint64), ("from_frame", c.c_uint64),
                ("state", ambit_body_state_t), ("reserved", c.c_uint64 * 4)]


class ambit_grid_t(c.Structure):
    _fields_ = [("edge", ambit_vec3_t), ("offset", ambit_vec3_t), ("planar", c.c_bool)]


class ambit_cell_t(c.Structure):
    _fields_ = [("x", c.c_int32), ("y", c.c_int32), ("z", c.c_int32)]


class ambit_origin_t(c.Structure):
    _fields_ = [("mode", c.c_int32), ("cell_m", c.c_double), ("hysteresis_m", c.c_double), ("current", ambit_vec3_t),
                ("previous", ambit_vec3_t)]


class ambit_boxf_t(c.Structure):
    _fields_ = [("min", ambit_vec3f_t), ("max", ambit_vec3f_t)]


class ambit_plane_t(c.Structure):
    _fields_ = [("normal", ambit_vec3_t), ("d", c.c_double)]


class ambit_planef_t(c.Structure):
    _fields_ = [("normal", ambit_vec3f_t), ("d", c.c_float)]


class ambit_frustum_t(c.Structure):
    _fields_ = [("planes", ambit_plane_t * 6)]


class ambit_frustumf_t(c.Structure):
    _fields_ = [("planes", ambit_planef_t * 6)]


class ambit_transform_t(c.Structure):
    _fields_ = [("position", ambit_vec3_t), ("rotation", c.c_float * 4), ("scale", ambit_vec3f_t)]


class ambit_transformf_t(c.Structure):
    _fields_ = [("position", ambit_vec3f_t), ("rotation", c.c_float * 4), ("scale", ambit_vec3f_t)]


class ambit_mat4_t(c.Structure):
    _fields_ = [("m", c.c_double * 16)]


class ambit_mat4f_t(c.Structure):
    _fields_ = [("m", c.c_float * 16)]


class ambit_split_t(c.Structure):
    _fields_ = [("high", ambit_vec3f_t), ("low", ambit_vec3f_t)]


class ambit_cell_offset_t(c.Structure):
    _fields_ = [("x", c.c_int64), ("y", c.c_int64), ("z", c.c_int64), ("local", ambit_vec3f_t)]


class ambit_tier_t(c.Structure):
    _fields_ = [("distance_m", c.c_double), ("interval", c.c_uint32)]


class ambit_kind_rules_t(c.Structure):
    _fields_ = [("size", c.c_uint32), ("range_m", c.c_float), ("priority", c.c_float), ("max_visible", c.c_uint32),
                ("tier_count", c.c_uint32), ("tiers", ambit_tier_t * 8), ("needs_sight", c.c_bool),
                ("hearing_m", c.c_float), ("body_radius_m", c.c_float), ("body_height_m", c.c_float),
                ("body_depth_m", c.c_float), ("speed_mps", c.c_float), ("vertical_speed_mps", c.c_float),
                ("eye_height_m", c.c_float), ("eye_reach_m", c.c_float)]


class ambit_narrow_focus_t(c.Structure):
    _fields_ = [("focus", ambit_focus_t), ("half_angle_rad", c.c_double), ("direction", ambit_vec3_t),
                ("kinds", c.c_void_p), ("kind_count", c.c_uint32), ("interval", c.c_uint32)]


class ambit_occluder_t(c.Structure):
    _fields_ = [("size", c.c_uint32), ("shape", c.c_int32), ("position", ambit_vec3_t), ("rotation", c.c_float * 4),
                ("passable", c.c_bool), ("open", c.c_bool), ("half_size", ambit_vec3f_t), ("vertices", c.c_void_p),
                ("indices", c.c_void_p), ("vertex_count", c.c_uint32), ("triangle_count", c.c_uint32),
                ("heights", c.c_void_p), ("columns", c.c_uint32), ("rows", c.c_uint32), ("spacing_m", c.c_float)]


class ambit_descriptor_t(c.Structure):
    _fields_ = [("bytes", c.c_void_p), ("size", c.c_size_t)]


class ambit_vec2_t(c.Structure):
    _fields_ = [("x", c.c_double), ("y", c.c_double)]


class ambit_quaternion_t(c.Structure):
    _fields_ = [("x", c.c_double), ("y", c.c_double), ("z", c.c_double), ("w", c.c_double)]


class ambit_schema_fault_t(c.Structure):
    _fields_ = [("offset", c.c_size_t), ("text", c.c_char * 256)]


class ambit_schema_item_t(c.Structure):
    _fields_ = [("size", c.c_uint32), ("section", c.c_int32), ("name", c.c_char_p), ("id", c.c_uint32),
                ("max_bytes", c.c_uint32), ("value_size", c.c_uint32), ("sampled", c.c_bool)]


class ambit_claims_t(c.Structure):
    _fields_ = [("size", c.c_uint32), ("group_count", c.c_uint32), ("player", c.c_uint64), ("groups", c.c_uint64 * 16),
                ("world", c.c_char * 64), ("start", ambit_vec3_t), ("max_radius_m", c.c_float),
                ("free_focus", c.c_bool), ("trusted", c.c_bool), ("counts", c.c_bool), ("data_size", c.c_uint32),
                ("data", c.c_uint8 * 200)]


class ambit_token_options_t(c.Structure):
    _fields_ = [("size", c.c_uint32), ("key", c.c_char_p), ("gateways", c.c_char_p), ("claims", c.c_void_p),
                ("lifetime_s", c.c_uint32), ("timeout_s", c.c_uint32)]


class ambit_worker_options_t(c.Structure):
    _fields_ = [("size", c.c_uint32), ("gateways", c.c_char_p), ("secret", c.c_char_p), ("name", c.c_char_p),
                ("world", c.c_char_p), ("grid", c.c_void_p), ("profile", c.c_int32), ("rotation", c.c_int32),
                ("area", c.c_void_p), ("log", c.c_void_p), ("log_context", c.c_void_p), ("float_policy", c.c_int32),
                ("game_decides_joins", c.c_bool), ("game_marks_inputs", c.c_bool), ("hand_over_by_area", c.c_bool),
                ("hysteresis_m", c.c_double), ("seat_grace_s", c.c_double), ("lookup_period_s", c.c_double),
                ("max_queued_bytes", c.c_size_t), ("event_history_s", c.c_double), ("event_history_bytes", c.c_size_t),
                ("max_rewind_s", c.c_double), ("max_chord_s", c.c_double), ("schema", c.c_void_p)]


class ambit_worker_world_t(c.Structure):
    _fields_ = [("size", c.c_uint32), ("name", c.c_char_p), ("grid", c.c_void_p), ("profile", c.c_int32),
                ("rotation", c.c_int32), ("area", c.c_void_p), ("schema", c.c_void_p)]


class ambit_rewound_fields_t(c.Structure):
    _fields_ = [("fraction", c.c_float), ("sizes", c.c_uint8 * 32), ("from", c.c_uint8 * 64), ("to", c.c_uint8 * 64)]


class ambit_rewound_t(c.Structure):
    _fields_ = [("id", c.c_uint64), ("owner", c.c_uint64), ("time_ns", c.c_int64), ("pose", ambit_pose_t),
                ("kind", c.c_uint32), ("named", c.c_bool), ("clamped", c.c_bool), ("destroyed", c.c_bool),
                ("held", c.c_bool), ("sampled", ambit_rewound_fields_t)]


class ambit_worker_event_t(c.Structure):
    _fields_ = [("type", c.c_int32), ("error", c.c_int32), ("world", c.c_char_p), ("peer", c.c_char_p),
                ("text", c.c_char_p), ("player", c.c_uint64), ("entity", c.c_uint64), ("claims", c.c_void_p),
                ("data", c.c_void_p), ("data_size", c.c_size_t), ("family", c.c_void_p), ("family_count", c.c_size_t),
                ("time_ns", c.c_int64), ("input", c.c_uint32), ("moved", c.c_bool), ("trusted", c.c_bool),
                ("permanent", c.c_bool), ("reserved", c.c_uint64 * 1), ("targets", c.c_void_p), ("rewound", c.c_void_p),
                ("targets_size", c.c_uint32), ("rewound_count", c.c_uint32)]


class ambit_worker_entity_t(c.Structure):
    _fields_ = [("size", c.c_uint32), ("kind", c.c_uint8), ("flags", c.c_uint8), ("global", c.c_bool),
                ("world", c.c_char_p), ("pose", ambit_pose_t), ("owner", c.c_uint64), ("parent", c.c_uint64),
                ("epoch", c.c_uint64), ("range_m", c.c_float), ("priority", c.c_float), ("fields", c.c_uint32),
                ("applied_input", c.c_uint32), ("wide_kind", c.c_uint16)]


class ambit_emission_t(c.Structure):
    _fields_ = [("size", c.c_uint32), ("target", c.c_int32), ("world", c.c_char_p), ("id", c.c_uint64),
                ("center", ambit_vec3_t), ("radius_m", c.c_double), ("group", c.c_uint64), ("reliable", c.c_bool),
                ("kind", c.c_uint32), ("data", c.c_void_p), ("data_size", c.c_size_t)]


class ambit_worker_player_t(c.Structure):
    _fields_ = [("size", c.c_uint32), ("connected", c.c_bool), ("avatar", c.c_uint64), ("claims", c.c_void_p)]


class ambit_rewind_t(c.Structure):
    _fields_ = [("size", c.c_uint32), ("ids", c.c_void_p), ("count", c.c_size_t), ("center", ambit_vec3_t),
                ("radius_m", c.c_double), ("kinds", c.c_void_p), ("kind_count", c.c_size_t), ("data", c.c_void_p),
                ("data_size", c.c_size_t)]


class ambit_worker_status_t(c.Structure):
    _fields_ = [("size", c.c_uint32), ("gateways", c.c_uint32), ("linked", c.c_uint32), ("refused", c.c_uint32),
                ("error", c.c_int32), ("permanent", c.c_bool), ("error_text", c.c_char_p), ("peers", c.c_uint32),
                ("players", c.c_uint32), ("handovers_pending", c.c_uint32), ("retirement", c.c_int32),
                ("entities", c.c_uint64), ("queued_bytes", c.c_uint64), ("commits_total", c.c_uint64),
                ("commits_skipped_total", c.c_uint64), ("bytes_sent_total", c.c_uint64),
                ("poses_sent_total", c.c_uint64), ("entities_sent_total", c.c_uint64), ("rejections_total", c.c_uint64),
                ("events_dropped_total", c.c_uint64), ("links_lost_total", c.c_uint64),
                ("grid_mismatches_total", c.c_uint64), ("resyncs_total", c.c_uint64),
                ("handovers_given_total", c.c_uint64), ("handovers_taken_total", c.c_uint64),
                ("handovers_returned_total", c.c_uint64), ("relays_dropped_total", c.c_uint64),
                ("invalid_total", c.c_uint64)]


class ambit_worker_terms_t(c.Structure):
    _fields_ = [("size", c.c_uint32), ("grid", ambit_grid_t), ("profile", c.c_int32), ("rotation", c.c_int32),
                ("tick_rate", c.c_double)]


class ambit_simulated_network_t(c.Structure):
    _fields_ = [("round_trip_s", c.c_double), ("jitter_s", c.c_double), ("loss", c.c_double), ("seed", c.c_uint64)]


class ambit_client_options_t(c.Structure):
    _fields_ = [("size", c.c_uint32), ("token_size", c.c_uint32), ("token", c.c_void_p), ("profile", c.c_int32),
                ("float_policy", c.c_int32), ("log", c.c_void_p), ("log_context", c.c_void_p),
                ("socket_opened", c.c_void_p), ("socket_context", c.c_void_p), ("ignored_events", c.c_uint32),
                ("max_events", c.c_uint32), ("max_entities", c.c_uint32), ("resume", c.c_bool),
                ("ask_for_tokens", c.c_bool), ("silence_s", c.c_double), ("connect_timeout_s", c.c_double),
                ("close_timeout_s", c.c_double), ("history", c.c_bool), ("min_delay_s", c.c_double),
                ("max_delay_s", c.c_double), ("max_extrapolation_s", c.c_double), ("origin_mode", c.c_int32),
                ("origin_cell_m", c.c_double), ("origin_hysteresis_m", c.c_double),
                ("simulated_network", ambit_simulated_network_t), ("schema", c.c_void_p),
                ("want_world_schemas", c.c_bool)]


class ambit_focusf_t(c.Structure):
    _fields_ = [("kind", c.c_int32), ("entity", c.c_uint64), ("center", ambit_vec3f_t), ("radius_m", c.c_float),
                ("box", ambit_boxf_t)]


class ambit_client_event_t(c.Structure):
    _fields_ = [("type", c.c_int32), ("cause", c.c_int32), ("error", c.c_int32), ("kind", c.c_uint8),
                ("flags", c.c_uint8), ("wide_kind", c.c_uint16), ("entity", c.c_uint64), ("parent", c.c_uint64),
                ("number", c.c_uint64), ("time_ns", c.c_int64), ("pose", ambit_pose_t), ("data", c.c_void_p),
                ("text", c.c_char_p), ("data_size", c.c_size_t), ("changes", c.c_void_p), ("change_count", c.c_size_t)]


class ambit_client_world_t(c.Structure):
    _fields_ = [("size", c.c_uint32), ("profile", c.c_int32), ("rotation", c.c_int32), ("free_focus", c.c_bool),
                ("name", c.c_char * 64), ("codec", c.c_char * 16), ("resolution_m", c.c_double),
                ("tick_rate", c.c_double), ("max_radius_m", c.c_double), ("player", c.c_uint64), ("avatar", c.c_uint64)]


class ambit_client_entity_t(c.Structure):
    _fields_ = [("size", c.c_uint32), ("fields", c.c_uint32), ("id", c.c_uint64), ("parent", c.c_uint64),
                ("kind", c.c_uint8), ("flags", c.c_uint8), ("owned", c.c_bool), ("resting", c.c_bool),
                ("wide_kind", c.c_uint16), ("time_ns", c.c_int64), ("local", ambit_pose_t), ("absolute", ambit_pose_t),
                ("sampled_fields", c.c_uint32)]


class ambit_count_t(c.Structure):
    _fields_ = [("cell", ambit_box_t), ("count", c.c_uint32), ("kind", c.c_uint16), ("focus", c.c_uint8),
                ("from_worker", c.c_bool)]


class ambit_camera_t(c.Structure):
    _fields_ = [("size", c.c_uint32), ("want_absolute", c.c_bool), ("entity", c.c_uint64), ("position", ambit_vec3_t)]


class ambit_client_frame_t(c.Structure):
    _fields_ = [("size", c.c_uint32), ("count", c.c_uint32), ("ids", c.c_void_p), ("kinds", c.c_void_p),
                ("render", c.c_void_p), ("absolute", c.c_void_p), ("times_ns", c.c_void_p), ("time_ns", c.c_int64),
                ("camera", ambit_vec3_t), ("origin", ambit_vec3_t), ("previous_origin", ambit_vec3_t),
                ("origin_shift", ambit_vec3_t), ("origin_changed", c.c_bool), ("wide_kinds", c.c_void_p)]


class ambit_client_input_t(c.Structure):
    _fields_ = [("number", c.c_uint32), ("data_size", c.c_uint32), ("time_ns", c.c_int64), ("data", c.c_void_p)]


class ambit_client_stats_t(c.Structure):
    _fields_ = [("size", c.c_uint32), ("resumes_total", c.c_uint32), ("updates_total", c.c_uint64),
                ("enters_total", c.c_uint64), ("leaves_total", c.c_uint64), ("snapshots_total", c.c_uint64),
                ("bytes_received_total", c.c_uint64), ("bytes_sent_total", c.c_uint64),
                ("payloads_received_total", c.c_uint64), ("payloads_missing", c.c_uint64),
                ("payloads_unacknowledged_total", c.c_uint64), ("datagrams_dropped_total", c.c_uint64),
                ("send_failures_total", c.c_uint64), ("inputs_expired_total", c.c_uint64),
                ("messages_sent_total", c.c_uint64), ("messages_lost_total", c.c_uint64), ("round_trip_s", c.c_double),
                ("loss", c.c_double), ("jitter_s", c.c_double), ("longest_gap_s", c.c_double),
                ("gateway", c.c_char * 56)]


# The result, and the parameters.
FUNCTIONS: dict[str, tuple[Any, list[tuple[str, Any]]]] = {
    "ambit_strerror": (c.c_char_p, [
        ("error", c.c_int)]),
    "ambit_error_name": (c.c_char_p, [
        ("error", c.c_int)]),
    "ambit_coding_write": (c.c_int, [
        ("coding", c.c_int32), ("values", c.c_void_p), ("bytes", c.c_void_p), ("capacity", c.c_size_t),
        ("bit", c.c_void_p)]),
    "ambit_coding_read": (c.c_int, [
        ("coding", c.c_int32), ("values", c.c_void_p), ("bytes", c.c_void_p), ("size", c.c_size_t),
        ("bit", c.c_void_p)]),
    "ambit_coding_values": (c.c_uint32, [
        ("coding", c.c_int32)]),
    "ambit_frames_options_init": (None, [
        ("options", c.c_void_p), ("size", c.c_uint32)]),
    "ambit_frames_open": (c.c_int, [
        ("options", c.c_void_p), ("frames", c.c_void_p)]),
    "ambit_frames_close": (None, [
        ("frames", c.c_void_p)]),
    "ambit_frames_next_event": (c.c_bool, [
        ("frames", c.c_void_p), ("event", c.c_void_p)]),
    "ambit_frames_add": (c.c_int, [
        ("frames", c.c_void_p), ("body", c.c_uint64), ("group", c.c_uint64), ("absolute", c.c_void_p)]),
    "ambit_frames_remove": (c.c_int, [
        ("frames", c.c_void_p), ("body", c.c_uint64)]),
    "ambit_frames_set_group": (c.c_int, [
        ("frames", c.c_void_p), ("body", c.c_uint64), ("group", c.c_uint64)]),
    "ambit_frames_update": (c.c_int, [
        ("frames", c.c_void_p), ("bodies", c.c_void_p), ("states", c.c_void_p), ("count", c.c_size_t)]),
    "ambit_frames_poses": (c.c_int, [
        ("frames", c.c_void_p), ("bodies", c.c_void_p), ("count", c.c_size_t), ("absolute", c.c_void_p)]),
    "ambit_frames_of": (c.c_int, [
        ("frames", c.c_void_p), ("body", c.c_uint64), ("frame", c.c_void_p)]),
    "ambit_frames_at": (c.c_int, [
        ("frames", c.c_void_p), ("absolute", ambit_vec3_t), ("frame", c.c_void_p)]),
    "ambit_frames_count": (c.c_size_t, [
        ("frames", c.c_void_p)]),
    "ambit_frames_set_gravity": (c.c_int, [
        ("frames", c.c_void_p), ("gravity", ambit_vec3f_t)]),
    "ambit_frames_gravity": (ambit_vec3f_t, [
        ("frames", c.c_void_p)]),
    "ambit_frames_set_gravity_at": (c.c_int, [
        ("frames", c.c_void_p), ("absolute", ambit_vec3_t), ("gravity", ambit_vec3f_t)]),
    "ambit_frames_gravity_at": (ambit_vec3f_t, [
        ("frames", c.c_void_p), ("absolute", ambit_vec3_t)]),
    "ambit_region_key_pack": (c.c_uint64, [
        ("cell", ambit_cell_t)]),
    "ambit_region_key_unpack": (ambit_cell_t, [
        ("key", c.c_uint64)]),
    "ambit_region_key_is_far": (c.c_bool, [
        ("key", c.c_uint64)]),
    "ambit_grid_uniform": (ambit_grid_t, [
        ("edge_m", c.c_double), ("planar", c.c_bool)]),
    "ambit_grid_snap": (c.c_double, [
        ("wanted_m", c.c_double), ("game_cell_m", c.c_double)]),
    "ambit_grid_resolve": (ambit_grid_t, [
        ("wanted_m", c.c_double), ("planar", c.c_bool), ("game_cell", ambit_vec3_t), ("centered", c.c_bool)]),
    "ambit_grid_is_valid": (c.c_bool, [
        ("grid", c.c_void_p)]),
    "ambit_grid_matches": (c.c_bool, [
        ("a", c.c_void_p), ("b", c.c_void_p)]),
    "ambit_grid_equals": (c.c_bool, [
        ("a", c.c_void_p), ("b", c.c_void_p)]),
    "ambit_grid_hash": (c.c_uint64, [
        ("grid", c.c_void_p)]),
    "ambit_grid_format": (c.c_char_p, [
        ("grid", c.c_void_p), ("text", c.c_void_p), ("capacity", c.c_size_t)]),
    "ambit_grid_parse": (c.c_int, [
        ("text", c.c_char_p), ("grid", c.c_void_p)]),
    "ambit_grid_locate": (c.c_int, [
        ("grid", c.c_void_p), ("absolute", ambit_vec3_t), ("key", c.c_void_p)]),
    "ambit_grid_locate_clamped": (c.c_int, [
        ("grid", c.c_void_p), ("absolute", ambit_vec3_t), ("key", c.c_void_p)]),
    "ambit_grid_cell": (c.c_int, [
        ("grid", c.c_void_p), ("absolute", ambit_vec3_t), ("cell", c.c_void_p)]),
    "ambit_grid_bounds": (ambit_box_t, [
        ("grid", c.c_void_p), ("key", c.c_uint64)]),
    "ambit_grid_center": (ambit_vec3_t, [
        ("grid", c.c_void_p), ("key", c.c_uint64)]),
    "ambit_grid_distance_squared": (c.c_double, [
        ("grid", c.c_void_p), ("key", c.c_uint64), ("absolute", ambit_vec3_t)]),
    "ambit_grid_collect_disc": (c.c_int, [
        ("grid", c.c_void_p), ("center", ambit_vec3_t), ("radius_m", c.c_double), ("keys", c.c_void_p),
        ("capacity", c.c_size_t)]),
    "ambit_grid_collect_box": (c.c_int, [
        ("grid", c.c_void_p), ("box", ambit_box_t), ("keys", c.c_void_p), ("capacity", c.c_size_t)]),
    "ambit_rotation_floats": (c.c_uint32, [
        ("kind", c.c_int32)]),
    "ambit_rotation_to_quaternion": (None, [
        ("kind", c.c_int32), ("rotation", c.c_void_p), ("quaternion", c.c_void_p)]),
    "ambit_pose_compose": (ambit_pose_t, [
        ("kind", c.c_int32), ("parent", c.c_void_p), ("local", c.c_void_p)]),
    "ambit_pose_relative": (ambit_pose_t, [
        ("kind", c.c_int32), ("parent", c.c_void_p), ("absolute", c.c_void_p)]),
    "ambit_rotation_mix": (None, [
        ("kind", c.c_int32), ("from", c.c_void_p), ("to", c.c_void_p), ("t", c.c_float), ("mixed", c.c_void_p)]),
    "ambit_origin_update": (c.c_int, [
        ("origin", c.c_void_p), ("camera", ambit_vec3_t), ("shift", c.c_void_p)]),
    "ambit_point_to_render": (ambit_vec3f_t, [
        ("origin", ambit_vec3_t), ("absolute", ambit_vec3_t)]),
    "ambit_point_from_render": (ambit_vec3_t, [
        ("origin", ambit_vec3_t), ("render", ambit_vec3f_t)]),
    "ambit_points_to_render": (None, [
        ("origin", ambit_vec3_t), ("absolute", c.c_void_p), ("count", c.c_size_t), ("render", c.c_void_p)]),
    "ambit_box_to_render": (ambit_boxf_t, [
        ("origin", ambit_vec3_t), ("absolute", ambit_box_t)]),
    "ambit_box_from_render": (ambit_box_t, [
        ("origin", ambit_vec3_t), ("render", ambit_boxf_t)]),
    "ambit_plane_to_render": (ambit_planef_t, [
        ("origin", ambit_vec3_t), ("absolute", ambit_plane_t)]),
    "ambit_plane_from_render": (ambit_plane_t, [
        ("origin", ambit_vec3_t), ("render", ambit_planef_t)]),
    "ambit_frustum_to_render": (ambit_frustumf_t, [
        ("origin", ambit_vec3_t), ("absolute", c.c_void_p)]),
    "ambit_frustum_from_render": (ambit_frustum_t, [
        ("origin", ambit_vec3_t), ("render", c.c_void_p)]),
    "ambit_transform_to_render": (ambit_transformf_t, [
        ("origin", ambit_vec3_t), ("absolute", c.c_void_p)]),
    "ambit_transform_from_render": (ambit_transform_t, [
        ("origin", ambit_vec3_t), ("render", c.c_void_p)]),
    "ambit_matrix_to_render": (ambit_mat4f_t, [
        ("origin", ambit_vec3_t), ("absolute", c.c_void_p)]),
    "ambit_matrix_from_render": (ambit_mat4_t, [
        ("origin", ambit_vec3_t), ("render", c.c_void_p)]),
    "ambit_world_matrix": (ambit_mat4f_t, [
        ("origin", ambit_vec3_t), ("object", c.c_void_p)]),
    "ambit_view_matrix": (ambit_mat4f_t, [
        ("origin", ambit_vec3_t), ("camera", c.c_void_p)]),
    "ambit_view_projection_matrix": (ambit_mat4f_t, [
        ("origin", ambit_vec3_t), ("camera", c.c_void_p), ("projection", c.c_void_p)]),
    "ambit_world_view_matrix": (ambit_mat4f_t, [
        ("object", c.c_void_p), ("camera", c.c_void_p)]),
    "ambit_world_view_projection_matrix": (ambit_mat4f_t, [
        ("object", c.c_void_p), ("camera", c.c_void_p), ("projection", c.c_void_p)]),
    "ambit_eye_position": (ambit_vec3f_t, [
        ("origin", ambit_vec3_t), ("camera", c.c_void_p)]),
    "ambit_point_split": (ambit_split_t, [
        ("absolute", ambit_vec3_t)]),
    "ambit_point_to_cell": (c.c_int, [
        ("absolute", ambit_vec3_t), ("cell_m", c.c_double), ("offset", c.c_void_p)]),
    "ambit_point_from_cell": (ambit_vec3_t, [
        ("offset", c.c_void_p), ("cell_m", c.c_double)]),
    "ambit_pose_from_container": (ambit_pose_t, [
        ("center", ambit_vec3_t), ("local", c.c_void_p)]),
    "ambit_float_step": (c.c_double, [
        ("distance_m", c.c_double)]),
    "ambit_float_budget": (c.c_double, [
        ("step_m", c.c_double)]),
    "ambit_object_is_safe": (c.c_bool, [
        ("origin", ambit_vec3_t), ("center", ambit_vec3_t), ("radius_m", c.c_double), ("budget_m", c.c_double)]),
    "ambit_view_is_safe": (c.c_bool, [
        ("origin", ambit_vec3_t), ("camera", c.c_void_p), ("far_m", c.c_double), ("budget_m", c.c_double)]),
    "ambit_schema_open": (c.c_int, [
        ("descriptor", c.c_void_p), ("schema", c.c_void_p), ("fault", c.c_void_p)]),
    "ambit_schema_close": (None, [
        ("schema", c.c_void_p)]),
    "ambit_schema_hash": (c.c_uint64, [
        ("schema", c.c_void_p)]),
    "ambit_schema_compare": (c.c_int, [
        ("a", c.c_void_p), ("a_name", c.c_char_p), ("b", c.c_void_p), ("b_name", c.c_char_p), ("fault", c.c_void_p)]),
    "ambit_schema_kind_name": (c.c_char_p, [
        ("schema", c.c_void_p), ("kind", c.c_uint32), ("variant", c.c_void_p)]),
    "ambit_schema_field": (c.c_uint64, [
        ("schema", c.c_void_p), ("kind", c.c_uint32), ("index", c.c_uint32)]),
    "ambit_schema_find": (c.c_uint64, [
        ("schema", c.c_void_p), ("section", c.c_int32), ("id", c.c_uint32)]),
    "ambit_schema_get_item": (c.c_int, [
        ("schema", c.c_void_p), ("key", c.c_uint64), ("item", c.c_void_p)]),
    "ambit_schema_encode": (c.c_int, [
        ("schema", c.c_void_p), ("key", c.c_uint64), ("value", c.c_void_p), ("value_size", c.c_size_t),
        ("bytes", c.c_void_p), ("capacity", c.c_size_t), ("fault", c.c_void_p)]),
    "ambit_schema_decode": (c.c_int, [
        ("schema", c.c_void_p), ("key", c.c_uint64), ("bytes", c.c_void_p), ("size", c.c_size_t), ("value", c.c_void_p),
        ("value_size", c.c_size_t), ("fault", c.c_void_p)]),
    "ambit_schema_mix": (c.c_int, [
        ("schema", c.c_void_p), ("key", c.c_uint64), ("blend", c.c_void_p), ("value", c.c_void_p),
        ("value_size", c.c_size_t)]),
    "ambit_schema_format": (c.c_int, [
        ("schema", c.c_void_p), ("key", c.c_uint64), ("bytes", c.c_void_p), ("size", c.c_size_t), ("text", c.c_void_p),
        ("capacity", c.c_size_t)]),
    "ambit_key_generate": (c.c_int, [
        ("key", c.c_void_p)]),
    "ambit_key_parse": (c.c_int, [
        ("text", c.c_char_p), ("key", c.c_void_p)]),
    "ambit_key_format": (c.c_char_p, [
        ("key", c.c_void_p), ("text", c.c_void_p)]),
    "ambit_dev_key": (c.c_char_p, []),
    "ambit_dev_secret": (c.c_char_p, []),
    "ambit_claims_init": (None, [
        ("claims", c.c_void_p), ("size", c.c_uint32)]),
    "ambit_token_options_init": (None, [
        ("options", c.c_void_p), ("size", c.c_uint32)]),
    "ambit_token_make": (c.c_int, [
        ("options", c.c_void_p), ("token", c.c_void_p), ("reason", c.c_void_p), ("reason_capacity", c.c_size_t)]),
    "ambit_token_format": (c.c_char_p, [
        ("token", c.c_void_p), ("text", c.c_void_p)]),
    "ambit_token_parse": (c.c_int, [
        ("text", c.c_char_p), ("token", c.c_void_p)]),
    "ambit_worker_options_init": (None, [
        ("options", c.c_void_p), ("size", c.c_uint32)]),
    "ambit_worker_world_init": (None, [
        ("world", c.c_void_p), ("size", c.c_uint32)]),
    "ambit_worker_open": (c.c_int, [
        ("options", c.c_void_p), ("worker", c.c_void_p)]),
    "ambit_worker_close": (None, [
        ("worker", c.c_void_p)]),
    "ambit_worker_declare": (c.c_int, [
        ("worker", c.c_void_p), ("world", c.c_void_p)]),
    "ambit_worker_set_secret": (c.c_int, [
        ("worker", c.c_void_p), ("secret", c.c_char_p)]),
    "ambit_kind_rules_init": (None, [
        ("rules", c.c_void_p), ("size", c.c_uint32)]),
    "ambit_worker_set_kind_rules": (c.c_int, [
        ("worker", c.c_void_p), ("world", c.c_char_p), ("kinds", c.c_void_p), ("count", c.c_size_t),
        ("rules", c.c_void_p)]),
    "ambit_worker_poll": (None, [
        ("worker", c.c_void_p)]),
    "ambit_worker_wait": (None, [
        ("worker", c.c_void_p), ("timeout_ms", c.c_uint32)]),
    "ambit_worker_commit": (c.c_int, [
        ("worker", c.c_void_p), ("time_ns", c.c_int64)]),
    "ambit_worker_flush": (c.c_int, [
        ("worker", c.c_void_p), ("timeout_ms", c.c_uint32)]),
    "ambit_worker_time_ns": (c.c_int64, [
        ("worker", c.c_void_p)]),
    "ambit_worker_next_event": (c.c_bool, [
        ("worker", c.c_void_p), ("event", c.c_void_p)]),
    "ambit_worker_spawn": (c.c_int, [
        ("worker", c.c_void_p), ("world", c.c_char_p), ("ids", c.c_void_p), ("kinds", c.c_void_p),
        ("poses", c.c_void_p), ("count", c.c_size_t)]),
    "ambit_worker_spawnf": (c.c_int, [
        ("worker", c.c_void_p), ("world", c.c_char_p), ("ids", c.c_void_p), ("kinds", c.c_void_p),
        ("poses", c.c_void_p), ("count", c.c_size_t)]),
    "ambit_worker_spawn_wide": (c.c_int, [
        ("worker", c.c_void_p), ("world", c.c_char_p), ("ids", c.c_void_p), ("kinds", c.c_void_p),
        ("poses", c.c_void_p), ("count", c.c_size_t)]),
    "ambit_worker_spawn_widef": (c.c_int, [
        ("worker", c.c_void_p), ("world", c.c_char_p), ("ids", c.c_void_p), ("kinds", c.c_void_p),
        ("poses", c.c_void_p), ("count", c.c_size_t)]),
    "ambit_worker_move": (c.c_int, [
        ("worker", c.c_void_p), ("ids", c.c_void_p), ("poses", c.c_void_p), ("count", c.c_size_t)]),
    "ambit_worker_movef": (c.c_int, [
        ("worker", c.c_void_p), ("ids", c.c_void_p), ("poses", c.c_void_p), ("count", c.c_size_t)]),
    "ambit_worker_teleport": (c.c_int, [
        ("worker", c.c_void_p), ("ids", c.c_void_p), ("poses", c.c_void_p), ("count", c.c_size_t)]),
    "ambit_worker_teleportf": (c.c_int, [
        ("worker", c.c_void_p), ("ids", c.c_void_p), ("poses", c.c_void_p), ("count", c.c_size_t)]),
    "ambit_worker_destroy": (c.c_int, [
        ("worker", c.c_void_p), ("ids", c.c_void_p), ("count", c.c_size_t)]),
    "ambit_worker_set_kind": (c.c_int, [
        ("worker", c.c_void_p), ("id", c.c_uint64), ("kind", c.c_uint32)]),
    "ambit_worker_set_flags": (c.c_int, [
        ("worker", c.c_void_p), ("id", c.c_uint64), ("flags", c.c_uint8)]),
    "ambit_worker_set_owner": (c.c_int, [
        ("worker", c.c_void_p), ("id", c.c_uint64), ("player", c.c_uint64)]),
    "ambit_worker_set_parent": (c.c_int, [
        ("worker", c.c_void_p), ("id", c.c_uint64), ("parent", c.c_uint64), ("pose", c.c_void_p)]),
    "ambit_worker_set_range": (c.c_int, [
        ("worker", c.c_void_p), ("id", c.c_uint64), ("range_m", c.c_float)]),
    "ambit_worker_set_global": (c.c_int, [
        ("worker", c.c_void_p), ("id", c.c_uint64), ("global", c.c_bool)]),
    "ambit_worker_set_priority": (c.c_int, [
        ("worker", c.c_void_p), ("id", c.c_uint64), ("priority", c.c_float)]),
    "ambit_worker_set_only_groups": (c.c_int, [
        ("worker", c.c_void_p), ("id", c.c_uint64), ("groups", c.c_void_p), ("count", c.c_size_t)]),
    "ambit_worker_set_hidden_groups": (c.c_int, [
        ("worker", c.c_void_p), ("id", c.c_uint64), ("groups", c.c_void_p), ("count", c.c_size_t)]),
    "ambit_worker_own_group": (c.c_uint64, [
        ("player", c.c_uint64)]),
    "ambit_worker_set_field": (c.c_int, [
        ("worker", c.c_void_p), ("id", c.c_uint64), ("index", c.c_uint32), ("audience", c.c_int32),
        ("group", c.c_uint64), ("value", c.c_void_p), ("size", c.c_size_t)]),
    "ambit_worker_set_sampled": (c.c_int, [
        ("worker", c.c_void_p), ("ids", c.c_void_p), ("count", c.c_size_t), ("index", c.c_uint32),
        ("audience", c.c_int32), ("group", c.c_uint64), ("values", c.c_void_p), ("size", c.c_size_t)]),
    "ambit_worker_remove_field": (c.c_int, [
        ("worker", c.c_void_p), ("id", c.c_uint64), ("index", c.c_uint32)]),
    "ambit_worker_holds": (c.c_bool, [
        ("worker", c.c_void_p), ("id", c.c_uint64)]),
    "ambit_worker_get_entity": (c.c_int, [
        ("worker", c.c_void_p), ("id", c.c_uint64), ("entity", c.c_void_p)]),
    "ambit_worker_get_field": (c.c_int, [
        ("worker", c.c_void_p), ("id", c.c_uint64), ("index", c.c_uint32), ("value", c.c_void_p)]),
    "ambit_emission_init": (None, [
        ("emission", c.c_void_p), ("size", c.c_uint32)]),
    "ambit_worker_emit": (c.c_int, [
        ("worker", c.c_void_p), ("emission", c.c_void_p)]),
    "ambit_worker_schema": (c.c_void_p, [
        ("worker", c.c_void_p), ("world", c.c_char_p)]),
    "ambit_worker_set_values": (c.c_int, [
        ("worker", c.c_void_p), ("ids", c.c_void_p), ("count", c.c_size_t), ("key", c.c_uint64), ("group", c.c_uint64),
        ("values", c.c_void_p), ("value_size", c.c_size_t)]),
    "ambit_worker_remove_value": (c.c_int, [
        ("worker", c.c_void_p), ("id", c.c_uint64), ("key", c.c_uint64)]),
    "ambit_worker_get_value": (c.c_int, [
        ("worker", c.c_void_p), ("id", c.c_uint64), ("key", c.c_uint64), ("value", c.c_void_p),
        ("value_size", c.c_size_t)]),
    "ambit_worker_emit_value": (c.c_int, [
        ("worker", c.c_void_p), ("emission", c.c_void_p), ("key", c.c_uint64), ("value", c.c_void_p),
        ("value_size", c.c_size_t)]),
    "ambit_worker_event_key": (c.c_uint64, [
        ("worker", c.c_void_p), ("event", c.c_void_p)]),
    "ambit_worker_read_value": (c.c_bool, [
        ("worker", c.c_void_p), ("event", c.c_void_p), ("key", c.c_uint64), ("value", c.c_void_p),
        ("value_size", c.c_size_t)]),
    "ambit_worker_accept": (c.c_int, [
        ("worker", c.c_void_p), ("world", c.c_char_p), ("player", c.c_uint64)]),
    "ambit_worker_refuse": (c.c_int, [
        ("worker", c.c_void_p), ("world", c.c_char_p), ("player", c.c_uint64), ("reason", c.c_char_p)]),
    "ambit_worker_kick": (c.c_int, [
        ("worker", c.c_void_p), ("world", c.c_char_p), ("player", c.c_uint64), ("reason", c.c_char_p)]),
    "ambit_worker_set_avatar": (c.c_int, [
        ("worker", c.c_void_p), ("world", c.c_char_p), ("player", c.c_uint64), ("id", c.c_uint64)]),
    "ambit_worker_set_groups": (c.c_int, [
        ("worker", c.c_void_p), ("world", c.c_char_p), ("player", c.c_uint64), ("groups", c.c_void_p),
        ("count", c.c_size_t)]),
    "ambit_worker_set_pins": (c.c_int, [
        ("worker", c.c_void_p), ("world", c.c_char_p), ("player", c.c_uint64), ("ids", c.c_void_p),
        ("count", c.c_size_t)]),
    "ambit_worker_set_free_focus": (c.c_int, [
        ("worker", c.c_void_p), ("world", c.c_char_p), ("player", c.c_uint64), ("free_focus", c.c_bool)]),
    "ambit_worker_set_counts": (c.c_int, [
        ("worker", c.c_void_p), ("world", c.c_char_p), ("player", c.c_uint64), ("counts", c.c_bool)]),
    "ambit_worker_set_max_radius": (c.c_int, [
        ("worker", c.c_void_p), ("world", c.c_char_p), ("player", c.c_uint64), ("radius_m", c.c_float)]),
    "ambit_worker_set_foci": (c.c_int, [
        ("worker", c.c_void_p), ("world", c.c_char_p), ("player", c.c_uint64), ("foci", c.c_void_p),
        ("count", c.c_size_t)]),
    "ambit_worker_set_narrow_foci": (c.c_int, [
        ("worker", c.c_void_p), ("world", c.c_char_p), ("player", c.c_uint64), ("foci", c.c_void_p),
        ("count", c.c_size_t)]),
    "ambit_worker_set_max_cone": (c.c_int, [
        ("worker", c.c_void_p), ("world", c.c_char_p), ("player", c.c_uint64), ("length_m", c.c_double),
        ("half_angle_rad", c.c_double)]),
    "ambit_worker_move_player": (c.c_int, [
        ("worker", c.c_void_p), ("world", c.c_char_p), ("player", c.c_uint64), ("to_world", c.c_char_p),
        ("start", ambit_vec3_t), ("data", c.c_void_p), ("size", c.c_size_t)]),
    "ambit_worker_mark_applied": (c.c_int, [
        ("worker", c.c_void_p), ("id", c.c_uint64), ("input", c.c_uint32)]),
    "ambit_worker_get_player": (c.c_int, [
        ("worker", c.c_void_p), ("world", c.c_char_p), ("player", c.c_uint64), ("info", c.c_void_p)]),
    "ambit_occluder_init": (None, [
        ("occluder", c.c_void_p), ("size", c.c_uint32)]),
    "ambit_worker_set_occluder": (c.c_int, [
        ("worker", c.c_void_p), ("world", c.c_char_p), ("id", c.c_uint64), ("occluder", c.c_void_p)]),
    "ambit_worker_open_occluder": (c.c_int, [
        ("worker", c.c_void_p), ("world", c.c_char_p), ("id", c.c_uint64), ("open", c.c_bool)]),
    "ambit_worker_remove_occluder": (c.c_int, [
        ("worker", c.c_void_p), ("world", c.c_char_p), ("id", c.c_uint64)]),
    "ambit_worker_clear_occluders": (c.c_int, [
        ("worker", c.c_void_p), ("world", c.c_char_p)]),
    "ambit_worker_set_team": (c.c_int, [
        ("worker", c.c_void_p), ("id", c.c_uint64), ("team", c.c_uint64), ("lookout", c.c_bool)]),
    "ambit_rewind_init": (None, [
        ("rewind", c.c_void_p), ("size", c.c_uint32)]),
    "ambit_worker_rewind": (c.c_int, [
        ("worker", c.c_void_p), ("input", c.c_void_p), ("rewind", c.c_void_p)]),
    "ambit_rewound_field": (c.c_int, [
        ("rewound", c.c_void_p), ("index", c.c_uint32), ("blend", c.c_void_p)]),
    "ambit_worker_hand_over": (c.c_int, [
        ("worker", c.c_void_p), ("id", c.c_uint64), ("to", c.c_char_p), ("data", c.c_void_p), ("size", c.c_size_t)]),
    "ambit_worker_keep": (c.c_int, [
        ("worker", c.c_void_p), ("id", c.c_uint64), ("keep", c.c_bool)]),
    "ambit_worker_request_token": (c.c_int, [
        ("worker", c.c_void_p), ("world", c.c_char_p)]),
    "ambit_worker_retire": (c.c_int, [
        ("worker", c.c_void_p), ("successor", c.c_char_p)]),
    "ambit_worker_get_status": (c.c_int, [
        ("worker", c.c_void_p), ("status", c.c_void_p)]),
    "ambit_worker_get_terms": (c.c_int, [
        ("worker", c.c_void_p), ("world", c.c_char_p), ("terms", c.c_void_p)]),
    "ambit_worker_name": (c.c_char_p, [
        ("worker", c.c_void_p)]),
    "ambit_worker_error_text": (c.c_char_p, [
        ("worker", c.c_void_p)]),
    "ambit_client_options_init": (None, [
        ("options", c.c_void_p), ("size", c.c_uint32)]),
    "ambit_client_open": (c.c_int, [
        ("options", c.c_void_p), ("client", c.c_void_p)]),
    "ambit_client_close": (c.c_int, [
        ("client", c.c_void_p)]),
    "ambit_client_poll": (c.c_int, [
        ("client", c.c_void_p)]),
    "ambit_client_wait": (None, [
        ("client", c.c_void_p), ("timeout_ms", c.c_uint32)]),
    "ambit_client_sockets": (c.c_uint32, [
        ("client", c.c_void_p), ("descriptors", c.c_void_p)]),
    "ambit_client_timeout_ms": (c.c_uint32, [
        ("client", c.c_void_p)]),
    "ambit_client_state": (c.c_int32, [
        ("client", c.c_void_p)]),
    "ambit_client_reason": (c.c_char_p, [
        ("client", c.c_void_p)]),
    "ambit_client_set_token": (c.c_int, [
        ("client", c.c_void_p), ("token", c.c_void_p), ("size", c.c_size_t)]),
    "ambit_client_simulate_network": (c.c_int, [
        ("client", c.c_void_p), ("network", c.c_void_p)]),
    "ambit_client_set_foci": (c.c_int, [
        ("client", c.c_void_p), ("foci", c.c_void_p), ("count", c.c_size_t)]),
    "ambit_client_set_focif": (c.c_int, [
        ("client", c.c_void_p), ("foci", c.c_void_p), ("count", c.c_size_t)]),
    "ambit_client_set_narrow_foci": (c.c_int, [
        ("client", c.c_void_p), ("foci", c.c_void_p), ("count", c.c_size_t)]),
    "ambit_client_next_event": (c.c_bool, [
        ("client", c.c_void_p), ("event", c.c_void_p)]),
    "ambit_client_get_world": (c.c_int, [
        ("client", c.c_void_p), ("world", c.c_void_p)]),
    "ambit_client_view_is_complete": (c.c_bool, [
        ("client", c.c_void_p)]),
    "ambit_client_get_entity": (c.c_int, [
        ("client", c.c_void_p), ("id", c.c_uint64), ("entity", c.c_void_p)]),
    "ambit_client_get_field": (c.c_int, [
        ("client", c.c_void_p), ("id", c.c_uint64), ("index", c.c_uint32), ("data", c.c_void_p)]),
    "ambit_client_entity_count": (c.c_size_t, [
        ("client", c.c_void_p)]),
    "ambit_client_poses": (c.c_int, [
        ("client", c.c_void_p), ("ids", c.c_void_p), ("poses", c.c_void_p), ("capacity", c.c_size_t)]),
    "ambit_client_posesf": (c.c_int, [
        ("client", c.c_void_p), ("ids", c.c_void_p), ("poses", c.c_void_p), ("capacity", c.c_size_t)]),
    "ambit_client_counts": (c.c_int, [
        ("client", c.c_void_p), ("counts", c.c_void_p), ("capacity", c.c_size_t)]),
    "ambit_client_draw": (c.c_int, [
        ("client", c.c_void_p), ("camera", c.c_void_p), ("frame", c.c_void_p)]),
    "ambit_client_draw_field": (c.c_int, [
        ("client", c.c_void_p), ("id", c.c_uint64), ("index", c.c_uint32), ("blend", c.c_void_p)]),
    "ambit_client_set_origin": (c.c_int, [
        ("client", c.c_void_p), ("mode", c.c_int32), ("cell_m", c.c_double), ("hysteresis_m", c.c_double)]),
    "ambit_client_send_input": (c.c_int64, [
        ("client", c.c_void_p), ("entity", c.c_uint64), ("data", c.c_void_p), ("size", c.c_size_t)]),
    "ambit_client_send_shot": (c.c_int64, [
        ("client", c.c_void_p), ("entity", c.c_uint64), ("data", c.c_void_p), ("size", c.c_size_t),
        ("targets", c.c_void_p), ("count", c.c_size_t)]),
    "ambit_client_unapplied": (c.c_int, [
        ("client", c.c_void_p), ("entity", c.c_uint64), ("inputs", c.c_void_p)]),
    "ambit_client_send_message": (c.c_int, [
        ("client", c.c_void_p), ("entity", c.c_uint64), ("data", c.c_void_p), ("size", c.c_size_t)]),
    "ambit_client_unconfirmed": (c.c_size_t, [
        ("client", c.c_void_p), ("numbers", c.c_void_p), ("capacity", c.c_size_t)]),
    "ambit_client_flush": (c.c_int, [
        ("client", c.c_void_p), ("timeout_ms", c.c_uint32)]),
    "ambit_client_schema": (c.c_void_p, [
        ("client", c.c_void_p)]),
    "ambit_client_world_schema": (c.c_void_p, [
        ("client", c.c_void_p), ("place", c.c_size_t)]),
    "ambit_client_get_value": (c.c_int, [
        ("client", c.c_void_p), ("id", c.c_uint64), ("key", c.c_uint64), ("value", c.c_void_p),
        ("value_size", c.c_size_t)]),
    "ambit_client_draw_value": (c.c_int, [
        ("client", c.c_void_p), ("id", c.c_uint64), ("key", c.c_uint64), ("value", c.c_void_p),
        ("value_size", c.c_size_t)]),
    "ambit_client_event_key": (c.c_uint64, [
        ("client", c.c_void_p), ("event", c.c_void_p)]),
    "ambit_client_read_value": (c.c_bool, [
        ("client", c.c_void_p), ("event", c.c_void_p), ("key", c.c_uint64), ("value", c.c_void_p),
        ("value_size", c.c_size_t)]),
    "ambit_client_part_changed": (c.c_bool, [
        ("client", c.c_void_p), ("event", c.c_void_p), ("key", c.c_uint64), ("path", c.c_void_p),
        ("depth", c.c_size_t)]),
    "ambit_client_send_input_value": (c.c_int64, [
        ("client", c.c_void_p), ("entity", c.c_uint64), ("key", c.c_uint64), ("value", c.c_void_p),
        ("value_size", c.c_size_t)]),
    "ambit_client_send_shot_value": (c.c_int64, [
        ("client", c.c_void_p), ("entity", c.c_uint64), ("key", c.c_uint64), ("value", c.c_void_p),
        ("value_size", c.c_size_t), ("targets", c.c_void_p), ("count", c.c_size_t)]),
    "ambit_client_send_message_value": (c.c_int, [
        ("client", c.c_void_p), ("entity", c.c_uint64), ("key", c.c_uint64), ("value", c.c_void_p),
        ("value_size", c.c_size_t)]),
    "ambit_client_error_text": (c.c_char_p, [
        ("client", c.c_void_p)]),
    "ambit_client_get_stats": (c.c_int, [
        ("client", c.c_void_p), ("stats", c.c_void_p)]),
}
