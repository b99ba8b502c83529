# What the commands and the servers share: settings, goals, the user's files, anonymous output and running a fix.
ortvet_layer(app USES trials diagnose net)
