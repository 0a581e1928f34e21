// Runs a game as Godot does: FromMemory GAME.dll
// Its assemblies are read into memory, so that they have no location, and their folder becomes the base directory.

using System;
using System.IO;
using System.Runtime.Loader;

var game = Path.GetFullPath(args[0]);
var folder = Path.GetDirectoryName(game)!;
AppDomain.CurrentDomain.SetData("APP_CONTEXT_BASE_DIRECTORY", folder + Path.DirectorySeparatorChar);
var context = new AssemblyLoadContext("game", isCollectible: true);
context.Resolving += (_, name) => context.LoadFromStream(File.OpenRead(Path.Join(folder, $"{name.Name}.dll")));
context.LoadFromStream(File.OpenRead(game)).EntryPoint!.Invoke(null, new object[] { args[1..] });
