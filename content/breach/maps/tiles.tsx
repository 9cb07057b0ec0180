<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="tiles" tilewidth="32" tileheight="32" tilecount="9" columns="9">
 <image source="tiles.png" width="288" height="32"/>
 <tile id="0" type="floor"/>
 <tile id="1" type="wall"/>
 <tile id="2" type="low_cover"/>
 <tile id="3" type="high_cover"/>
 <tile id="4" type="rubble"/>
 <tile id="5" type="platform"/>
 <tile id="6" type="door"/>
 <tile id="7" type="doorway"/>
 <tile id="8" type="exit"/>
</tileset>
