/* The commands of `tumble`. Each takes the words after its name and returns the exit status. */
#pragma once

int command_bots(int count, char **words);
int command_check(int count, char **words);
int command_import(int count, char **words);
int command_new(int count, char **words);
int command_ctl(int count, char **words);
int command_replay(int count, char **words);
int command_schema(int count, char **words);
int command_sim(int count, char **words);
int command_test(int count, char **words);
int command_token(int count, char **words);
int command_view(int count, char **words);
int command_watch(int count, char **words);
